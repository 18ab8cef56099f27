#include "src/object/klass.h"

#include "src/base/format.h"
#include "src/object/well_known.h"

namespace heddle {

bool Klass::HasSecondarySuper(const Klass& other) const {
  for (const uint32_t* candidate = secondary_ids; *candidate != 0; ++candidate) {
    if (*candidate == other.id()) return true;
  }
  return false;
}

Method* Klass::FindMethod(const Symbol* method_name, const Symbol* descriptor) const {
  for (Method& method : methods) {
    if (method.name == method_name && method.descriptor == descriptor) return &method;
  }
  return nullptr;
}

Method* Klass::FindMethod(std::string_view method_name, std::string_view descriptor) const {
  return FindMethod(Symbol::Intern(method_name), Symbol::Intern(descriptor));
}

Field* Klass::FindField(const Symbol* field_name, const Symbol* descriptor) const {
  for (Field& field : fields) {
    if (field.name == field_name && field.descriptor == descriptor) return &field;
  }
  return nullptr;
}

Field* Klass::FindField(std::string_view field_name) const {
  for (Field& field : fields) {
    if (field.name->view() == field_name) return &field;
  }
  return nullptr;
}

std::string Klass::JavaName() const {
  std::string text = DottedName(name->view());
  if (bottom().is_hidden) text[text.rfind('+')] = '/';
  return text;
}

const char* Klass::Category() const {
  if (is_interface()) return "interface";
  return is_abstract() ? "abstract class" : "class";
}

std::string Klass::Descriptor() const {
  if (is_primitive()) return {InfoOf(kind).letter};
  return is_array() ? std::string(name->view()) : Format("L{};", name->view());
}

bool Field::is_trusted_final() const {
  return is_final() && (is_static() || holder->is_hidden || holder->super == known_classes.record);
}

bool Method::is_hidden() const { return has(kHiddenFrame) || holder->is_hidden; }

std::string Method::QualifiedName() const {
  return Format("{}.{}{}", holder->JavaName(), name->view(), descriptor->view());
}

std::string Method::SourceSignature() const { return heddle::SourceSignature(*holder, name, descriptor); }

std::string SourceSignature(const Klass& holder, const Symbol* name, const Symbol* descriptor) {
  return Format("{} {}.{}({})", SourceTypeName(ReturnType(descriptor->view())), holder.JavaName(), name->view(),
                SourceParameterList(descriptor->view()));
}

}  // namespace heddle
