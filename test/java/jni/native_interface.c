// The native half of NativeInterface.java. Where a function returns several checks, each is one decimal digit.
#include <jni.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define NATIVE(type, name, ...) \
  JNIEXPORT type JNICALL Java_NativeInterface_##name(JNIEnv* env, jobject self __VA_OPT__(, ) __VA_ARGS__)
#define JNI(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)
#define STRING "Ljava/lang/String;"

static JavaVM* vm;
static jclass main_class;
static jclass base_class;

static jint Registered(JNIEnv* env, jclass self) { return JNI(GetVersion) >= JNI_VERSION_21; }

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM* loading_vm, void* reserved) {
  JNIEnv* env = NULL;
  if ((*loading_vm)->GetEnv(loading_vm, (void**)&env, JNI_VERSION_21) != JNI_OK) return JNI_ERR;
  JNI(GetJavaVM, &vm);
  main_class = JNI(NewGlobalRef, JNI(FindClass, "NativeInterface"));
  base_class = JNI(NewGlobalRef, JNI(FindClass, "NativeInterface$Base"));
  const JNINativeMethod method = {"registered", "()I", Registered};
  return JNI(RegisterNatives, main_class, &method, 1) == JNI_OK ? JNI_VERSION_21 : JNI_ERR;
}

static void CallMain(JNIEnv* env, const char* name) {
  JNI(CallStaticVoidMethod, main_class, JNI(GetStaticMethodID, main_class, name, "()V"));
}

static jboolean Holds(JNIEnv* env, jobject lock) {
  return JNI(CallStaticBooleanMethod, main_class, JNI(GetStaticMethodID, main_class, "holds", "(Ljava/lang/Object;)Z"),
             lock);
}

static jobjectArray ArrayOf(JNIEnv* env, const char* type, const jobject* items, jsize count) {
  jobjectArray array = JNI(NewObjectArray, count, JNI(FindClass, type), NULL);
  for (jsize i = 0; i < count; ++i) JNI(SetObjectArrayElement, array, i, items[i]);
  return array;
}

// Binding, arguments and results.

NATIVE(jdouble, sum, jboolean z, jbyte b, jchar c, jshort s, jint i, jlong j, jfloat f, jdouble d, jobject l,
       jdouble d2, jdouble d3, jdouble d4, jdouble d5, jdouble d6, jdouble d7, jfloat f2, jbyte b2) {
  return (double)(z + b + c + s + i + j + (l == NULL) + b2) + f + d + d2 + d3 + d4 + d5 + d6 + d7 + f2;
}
NATIVE(jchar, lastOfSix, jbyte b, jshort s, jobject l, jlong j, jboolean z, jint i) {
  return b == -1 && s == -2 && l != NULL && j == 1L << 32 && z ? (jchar)i : 0;
}
NATIVE(jshort, narrowToShort, jint value) { return (jshort)value; }
NATIVE(jbyte, narrow, jint value) { return (jbyte)value; }
NATIVE(jboolean, truthy, jint value) { return (jboolean)value; }
NATIVE(jint, over_1loaded__I, jint value) { return value + 1; }
NATIVE(jint, over_1loaded___3Ljava_lang_String_2, jobjectArray values) { return JNI(GetArrayLength, values); }
NATIVE(jint, gr_000f6_000dfe) { return 3; }
NATIVE(void, unregister) { JNI(UnregisterNatives, self); }

NATIVE(jboolean, whileLocked, jobject task) {
  JNI(CallVoidMethod, task, JNI(GetMethodID, JNI(FindClass, "java/lang/Runnable"), "run", "()V"));
  return Holds(env, self);
}

// Classes and members.

static jobject CallWithList(JNIEnv* env, jobject receiver, jmethodID method, ...) {
  va_list list;
  va_start(list, method);
  jobject result = JNI(CallObjectMethodV, receiver, method, list);
  va_end(list);
  return result;
}

NATIVE(jobjectArray, calls, jobject receiver) {
  jmethodID who = JNI(GetMethodID, base_class, "who", "()" STRING);
  jmethodID all = JNI(GetMethodID, JNI(GetObjectClass, receiver), "all", "(ZBCSIJFDLjava/lang/Object;)" STRING);
  jmethodID call = JNI(GetMethodID, JNI(FindClass, "java/util/concurrent/Callable"), "call", "()Ljava/lang/Object;");
  jmethodID half = JNI(GetStaticMethodID, base_class, "half", "(J)D");
  jstring text = JNI(NewStringUTF, "text");
  const jvalue values[] = {{.z = 1},           {.b = -1},   {.c = 65535}, {.s = -3},  {.i = -4},
                           {.j = -(1L << 40)}, {.f = 1.5F}, {.d = 2.5},   {.l = text}};
  char number[32];
  snprintf(number, sizeof(number), "%.1f", JNI(CallStaticDoubleMethod, base_class, half, (jlong)5));
  const jobject results[] = {
      JNI(CallObjectMethod, receiver, who),
      JNI(CallNonvirtualObjectMethod, receiver, base_class, who),
      JNI(CallObjectMethod, receiver, call),
      JNI(CallObjectMethodA, receiver, all, values),
      JNI(CallObjectMethod, receiver, all, 0, 127, 'a', 300, 4, 1L << 33, 0.25F, -0.5, NULL),
      CallWithList(env, receiver, all, 1, -128, 0, -300, 5, -1L, 3.0F, 4.0, text),
      JNI(NewStringUTF, number),
  };
  return ArrayOf(env, "java/lang/String", results, 7);
}

NATIVE(jobject, construct, jclass type, jboolean run_constructor) {
  return run_constructor ? JNI(NewObject, type, JNI(GetMethodID, type, "<init>", "()V")) : JNI(AllocObject, type);
}

#define ADD_TO_FIELD(Type, name, descriptor, amount) \
  field = JNI(GetFieldID, type, name, descriptor);   \
  JNI(Set##Type##Field, object, field, JNI(Get##Type##Field, object, field) + (amount))

NATIVE(void, fields, jobject object) {
  jclass type = JNI(GetObjectClass, object);
  jfieldID field = NULL;
  ADD_TO_FIELD(Boolean, "z", "Z", 1);
  ADD_TO_FIELD(Byte, "b", "B", -2);
  ADD_TO_FIELD(Char, "c", "C", 65000);
  ADD_TO_FIELD(Short, "s", "S", -4);
  ADD_TO_FIELD(Int, "i", "I", 5);
  ADD_TO_FIELD(Long, "j", "J", 1L << 50);
  ADD_TO_FIELD(Float, "f", "F", 0.5F);
  ADD_TO_FIELD(Double, "d", "D", 0.75);
  field = JNI(GetStaticFieldID, type, "shared", "J");
  JNI(SetStaticLongField, type, field, JNI(GetStaticLongField, type, field) + 2);
  field = JNI(GetStaticFieldID, type, "label", STRING);
  JNI(SetObjectField, object, JNI(GetFieldID, type, "l", "Ljava/lang/Object;"), JNI(GetStaticObjectField, type, field));
  JNI(SetStaticObjectField, type, field, NULL);
}

NATIVE(void, lookUp, jint which) {
  if (which == 0) JNI(FindClass, "no/Such");
  if (which == 1) JNI(FindClass, "[[Ljava/lang/String;");
  if (which == 2) JNI(GetMethodID, base_class, "half", "(J)D");
  if (which == 3) JNI(GetStaticMethodID, base_class, "who", "()" STRING);
  if (which == 4) JNI(GetFieldID, base_class, "shared", "J");
  if (which == 5) JNI(GetStaticFieldID, base_class, "i", "I");
}

NATIVE(jobjectArray, roundTrip, jobject method, jobject field) {
  const jobject members[] = {
      JNI(ToReflectedMethod, base_class, JNI(FromReflectedMethod, method), JNI_TRUE),
      JNI(ToReflectedMethod, base_class, JNI(GetMethodID, base_class, "<init>", "(I)V"), JNI_FALSE),
      JNI(ToReflectedField, base_class, JNI(FromReflectedField, field), JNI_FALSE),
  };
  return ArrayOf(env, "java/lang/Object", members, 3);
}

NATIVE(jclass, define, jstring name, jobject loader, jbyteArray bytes) {
  const char* text = JNI(GetStringUTFChars, name, NULL);
  jbyte* elements = JNI(GetByteArrayElements, bytes, NULL);
  jclass defined = JNI(DefineClass, text, loader, elements, JNI(GetArrayLength, bytes));
  JNI(ReleaseByteArrayElements, bytes, elements, JNI_ABORT);
  JNI(ReleaseStringUTFChars, name, text);
  return defined;
}

NATIVE(jint, relations, jobject object, jclass type) {
  return (10000 * JNI(IsInstanceOf, NULL, type)) + (1000 * JNI(IsInstanceOf, object, type)) +
         (100 * JNI(IsAssignableFrom, JNI(GetObjectClass, object), type)) + (10 * (JNI(GetSuperclass, type) == NULL)) +
         JNI(IsVirtualThread, object);
}

NATIVE(jobject, moduleOf, jclass type) { return JNI(GetModule, type); }

// Arrays, strings and buffers.

NATIVE(jlongArray, arrays, jintArray values, jdoubleArray aborted, jbyteArray pinned) {
  jint* ints = JNI(GetIntArrayElements, values, NULL);
  ints[0] = 10;
  JNI(ReleaseIntArrayElements, values, ints, JNI_COMMIT);
  jint seen[2];
  JNI(GetIntArrayRegion, values, 0, 2, seen);
  CallMain(env, "collect");
  ints[2] = 30;
  JNI(ReleaseIntArrayElements, values, ints, 0);

  jdouble* doubles = JNI(GetDoubleArrayElements, aborted, NULL);
  doubles[0] = 0;
  JNI(ReleaseDoubleArrayElements, aborted, doubles, JNI_ABORT);

  void* bytes = JNI(GetPrimitiveArrayCritical, pinned, NULL);
  memset(bytes, 9, 3);
  JNI(ReleasePrimitiveArrayCritical, pinned, bytes, 0);

  jlongArray result = JNI(NewLongArray, 3);
  const jlong longs[] = {seen[0], seen[1]};
  JNI(SetLongArrayRegion, result, 1, 2, longs);
  return result;
}

NATIVE(void, region, jintArray values, jint start, jint length) {
  jint out[4];
  JNI(GetIntArrayRegion, values, start, length, out);
}

NATIVE(jobjectArray, store, jobject value, jint index) {
  jobjectArray array = JNI(NewObjectArray, 2, JNI(FindClass, "java/lang/String"), JNI(NewStringUTF, "initial"));
  JNI(SetObjectArrayElement, array, index, value);
  if (JNI(ExceptionCheck)) return NULL;
  return JNI(IsSameObject, JNI(GetObjectArrayElement, array, index), value) ? array : NULL;
}

NATIVE(jobjectArray, strings, jstring text) {
  const jsize length = JNI(GetStringLength, text);
  const jchar* chars = JNI(GetStringChars, text, NULL);
  const char* utf = JNI(GetStringUTFChars, text, NULL);
  jchar middle[3];
  JNI(GetStringRegion, text, 1, 3, middle);
  char tail[32];
  JNI(GetStringUTFRegion, text, 1, length - 1, tail);
  const jchar* critical = JNI(GetStringCritical, text, NULL);
  const jchar first = critical[0];
  JNI(ReleaseStringCritical, text, critical);
  char facts[32];
  snprintf(facts, sizeof(facts), "%d %d %zu %d", length, JNI(GetStringUTFLength, text), strlen(utf), first);
  const jobject copies[] = {JNI(NewString, chars, length), JNI(NewStringUTF, utf), JNI(NewString, middle, 3),
                            JNI(NewStringUTF, tail), JNI(NewStringUTF, facts)};
  JNI(ReleaseStringChars, text, chars);
  JNI(ReleaseStringUTFChars, text, utf);
  return ArrayOf(env, "java/lang/String", copies, 5);
}

NATIVE(void, stringRegion, jstring text, jint start, jint length) {
  jchar out[4];
  JNI(GetStringRegion, text, start, length, out);
}

NATIVE(jobject, wrap, jobject direct, jobject on_heap) {
  if (JNI(GetDirectBufferAddress, on_heap) != NULL || JNI(GetDirectBufferCapacity, on_heap) != -1) return NULL;
  return JNI(NewDirectByteBuffer, (char*)JNI(GetDirectBufferAddress, direct) + 2,
             JNI(GetDirectBufferCapacity, direct) - 2);
}

// References, exceptions, monitors and threads.

NATIVE(jintArray, references) {
  // Either loop would fill the heap if its arrays stayed reachable.
  for (int i = 0; i < 300; ++i) JNI(DeleteLocalRef, JNI(NewByteArray, 1 << 20));
  for (int i = 0; i < 300; ++i) {
    JNI(PushLocalFrame, 1);
    JNI(NewByteArray, 1 << 20);
    JNI(PopLocalFrame, NULL);
  }
  JNI(EnsureLocalCapacity, 1000);
  jobject many[1000];
  for (int i = 0; i < 1000; ++i) many[i] = JNI(NewIntArray, i);

  JNI(PushLocalFrame, 4);
  jobject global = JNI(NewGlobalRef, JNI(NewIntArray, 1));
  jweak kept = JNI(NewWeakGlobalRef, global);
  jweak dropped = JNI(NewWeakGlobalRef, JNI(NewIntArray, 2));
  jobject survivor = JNI(PopLocalFrame, JNI(NewIntArray, 3));
  CallMain(env, "collect");

  jint total = 0;
  for (int i = 0; i < 1000; ++i) total += JNI(GetArrayLength, many[i]);
  const jint facts[] = {total,
                        JNI(GetArrayLength, survivor),
                        JNI(IsSameObject, JNI(NewLocalRef, kept), global),
                        JNI(IsSameObject, dropped, NULL),
                        JNI(NewLocalRef, dropped) == NULL,
                        JNI(GetObjectRefType, survivor),
                        JNI(GetObjectRefType, global),
                        JNI(GetObjectRefType, kept)};
  JNI(DeleteGlobalRef, global);
  JNI(DeleteWeakGlobalRef, kept);
  JNI(DeleteWeakGlobalRef, dropped);
  jintArray result = JNI(NewIntArray, 8);
  JNI(SetIntArrayRegion, result, 0, 8, facts);
  return result;
}

NATIVE(jobject, exceptions, jint which) {
  jclass checked = JNI(FindClass, "java/io/IOException");
  JNI(CallStaticVoidMethod, base_class, JNI(GetStaticMethodID, base_class, "fail", "()V"));
  jthrowable caught = JNI(ExceptionOccurred);
  JNI(ExceptionClear);
  if (which == 1) JNI(Throw, caught);
  if (which == 2) JNI(ThrowNew, checked, "from C");
  if (which == 3) JNI(ThrowNew, checked, NULL);
  JNI(DeleteLocalRef, checked);
  JNI(DeleteGlobalRef, NULL);
  return caught;
}

NATIVE(jint, monitors, jobject lock) {
  JNI(MonitorEnter, lock);
  JNI(MonitorEnter, lock);
  CallMain(env, "collect");
  JNI(MonitorExit, lock);
  const jboolean held = Holds(env, lock);
  JNI(MonitorExit, lock);
  const jboolean refused = JNI(MonitorExit, lock) != JNI_OK && JNI(ExceptionCheck);
  JNI(ExceptionClear);
  return (10 * held) + refused;
}

struct Visit {
  jobject lock;
  jboolean daemon;
  jint checks;
};

static void* VisitVm(void* argument) {
  struct Visit* visit = argument;
  JNIEnv* env = NULL;
  JavaVMAttachArgs details = {JNI_VERSION_21, "visitor", NULL};
  visit->checks = 1000 * ((*vm)->GetEnv(vm, (void**)&env, JNI_VERSION_21) == JNI_EDETACHED);
  (visit->daemon ? (*vm)->AttachCurrentThreadAsDaemon : (*vm)->AttachCurrentThread)(vm, (void**)&env, &details);
  visit->checks += 100 * JNI(IsSameObject, JNI(FindClass, "NativeInterface"), main_class);
  CallMain(env, "onAttached");
  JNI(MonitorEnter, visit->lock);
  visit->checks += 10 * ((*vm)->DetachCurrentThread(vm) == JNI_OK);
  return NULL;
}

NATIVE(jint, fromNativeThread, jobject lock, jboolean daemon) {
  struct Visit visit = {JNI(NewGlobalRef, lock), daemon, 0};
  pthread_t thread;
  pthread_create(&thread, NULL, VisitVm, &visit);
  pthread_join(thread, NULL);
  JNI(DeleteGlobalRef, visit.lock);
  return visit.checks + ((*vm)->DetachCurrentThread(vm) == JNI_ERR);
}
