// Takes the place of bin/java in a home whose libjvm.so is built with ThreadSanitizer. The sanitizer's runtime has to
// be in the executable; the rest of the launcher is the JDK's own libjli.
#include <dlfcn.h>
#include <jni.h>

#include <cstdio>

using Launch = int (*)(int argc, char** argv, int java_argc, const char** java_argv, int class_path_count,
                       const char** class_path, const char* full_version, const char* short_version,
                       const char* program, const char* launcher, jboolean has_java_arguments,
                       jboolean expand_wildcards, jboolean windowless, jint unused);

int main(int argc, char** argv) {
  void* library = dlopen("$ORIGIN/../lib/libjli.so", RTLD_NOW | RTLD_GLOBAL);
  void* launch = library != nullptr ? dlsym(library, "JLI_Launch") : nullptr;
  if (launch == nullptr) {
    std::fprintf(stderr, "Cannot load the JDK's launcher: %s\n", dlerror());
    return 1;
  }
  return reinterpret_cast<Launch>(launch)(argc, argv, 0, nullptr, 0, nullptr, "25", "25", "java", "openjdk", JNI_FALSE,
                                          JNI_TRUE, JNI_FALSE, 0);
}
