// Loading and defining classes (JVMS 5.3). Names are in internal form, and may name arrays.
#pragma once

#include <string_view>

#include "src/classfile/class_file.h"
#include "src/classfile/symbol.h"
#include "src/object/klass.h"
#include "src/runtime/loader.h"
#include "src/threads/thread.h"

namespace heddle {

// Throws NoClassDefFoundError if there is no such class.
Klass* LoadClass(Thread& self, Loader& loader, const Symbol* name);
Klass* LoadClass(Thread& self, Loader& loader, std::string_view name);
// Lets the loader's own ClassNotFoundException through, and returns null with no exception if the boot loader has no
// such class.
Klass* LoadClassOrNull(Thread& self, Loader& loader, const Symbol* name);
// The type of a field descriptor, or void for "V".
Klass* LoadType(Thread& self, Loader& loader, std::string_view descriptor);
// What `loader` has loaded already, or null. Reaches no safepoint, and makes no array class.
Klass* FindLoadedClass(Loader& loader, const Symbol* name);

Klass* ArrayClassOf(Thread& self, Klass& component);

struct ClassDefinition {
  Bytes bytes;            // They are copied.
  std::string_view name;  // What the class must be called; empty to take the file's word.
  std::string_view source;
  Handle protection_domain;
  Handle class_data;
  Klass* nest_host = nullptr;  // For a hidden class that joins a nest.
  bool is_hidden = false;
  bool is_weak = false;        // A hidden class that may be unloaded before its loader.
  bool is_privileged = false;  // Honour VM annotations whatever the loader.
};

// The caller's HandleScope keeps the class loaded.
Klass* DefineClass(Thread& self, Loader& loader, const ClassDefinition& definition);

}  // namespace heddle
