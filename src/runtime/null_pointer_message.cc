// A data flow finds the instruction that pushed each operand. The null one is then written out as an expression, by
// following the operands of that instruction in turn.
#include "src/runtime/null_pointer_message.h"

#include <string_view>
#include <vector>

#include "src/base/format.h"
#include "src/classfile/data_flow.h"
#include "src/classfile/instruction.h"
#include "src/object/klass.h"

namespace heddle {
namespace {

using enum Opcode;
using Fact = DataFlow::Fact;

// An operand's fact is the bci of its source. A local's is this until something is stored in it.
constexpr Fact kUnwritten = 0;
constexpr int kLongestChain = 5;  // Of fields and array elements.
constexpr int kDeepestIndex = 32;

constexpr const char* kArrayNames[] = {"int", "long", "float", "double", "object", "byte/boolean", "char", "short"};

Fact SourceOf(const Instruction& instruction, Kind /*kind*/, const DataFlow::State& before) {
  return instruction.opcode == kCheckcast ? before.Operand(0) : static_cast<Fact>(instruction.bci);
}

void MarkWritten(const Instruction& instruction, DataFlow::State& state) {
  for (int i = 0; i < InfoOf(instruction.LocalKind()).slots; ++i) {
    state.locals[instruction.index + i] = DataFlow::kUnknown;
  }
}

constexpr std::string_view kJavaLang = "java.lang.";

std::string ShortClassName(std::string_view internal_name) {
  const std::string name = DottedName(internal_name);
  return name == "java.lang.Object" || name == "java.lang.String" ? name.substr(kJavaLang.size()) : name;
}

// HotSpot compares only the start of a parameter's type, so StringBuilder is shortened too.
std::string ShortParameterList(std::string_view descriptor) {
  std::string list;
  for (const std::string_view parameter : Parameters(descriptor)) {
    const std::string name = SourceTypeName(parameter);
    const bool is_short = name.starts_with("java.lang.Object") || name.starts_with("java.lang.String");
    list += (list.empty() ? "" : ", ") + name.substr(is_short ? kJavaLang.size() : 0);
  }
  return list;
}

std::string QualifiedMember(const ConstantTable& constants, int index) {
  return Format("{}.{}", ShortClassName(constants.Text(constants.MemberClassIndex(index))),
                constants.Member(index).name);
}

std::string CalledMethod(const ConstantTable& constants, int index) {
  return Format("{}({})", QualifiedMember(constants, index), ShortParameterList(constants.Member(index).descriptor));
}

bool CallsMethod(const Instruction& instruction) {
  return instruction.is_invoke() && instruction.opcode != kInvokedynamic;
}

// Empty if the instruction dereferences nothing. Otherwise the reference is its deepest operand.
std::string FailedAction(const ConstantTable& constants, const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  const auto array_name = [&](Opcode first) { return kArrayNames[static_cast<int>(opcode) - static_cast<int>(first)]; };
  if (opcode >= kIaload && opcode <= kSaload) return Format("Cannot load from {} array", array_name(kIaload));
  if (opcode >= kIastore && opcode <= kSastore) return Format("Cannot store to {} array", array_name(kIastore));
  switch (opcode) {
    case kArraylength:
      return "Cannot read the array length";
    case kAthrow:
      return "Cannot throw exception";
    case kMonitorenter:
      return "Cannot enter synchronized block";
    case kMonitorexit:
      return "Cannot exit synchronized block";
    case kGetfield:
      return Format(R"(Cannot read field "{}")", constants.Member(instruction.index).name);
    case kPutfield:
      return Format(R"(Cannot assign field "{}")", constants.Member(instruction.index).name);
    case kInvokevirtual:
    case kInvokespecial:
    case kInvokeinterface:
      // At a constructor's call the exception was made by `new`.
      if (constants.Member(instruction.index).name == "<init>") return {};
      return Format(R"(Cannot invoke "{}")", CalledMethod(constants, instruction.index));
    default:
      return {};
  }
}

class Explainer {
 public:
  explicit Explainer(const Method& method)
      : method_(method),
        constants_(method.holder->constants()),
        flow_(constants_, method.code(), {.pushed = SourceOf, .store = MarkWritten},
              std::vector<Fact>(method.argument_slots, kUnwritten)) {}

  // Empty if the operand's source is unknown.
  std::string Cause(const Instruction& failed) const {
    const Operand operand{failed.bci, StackEffect::Of(constants_, failed).popped_slots - 1};
    const std::string expression = Expression(operand, kLongestChain, kDeepestIndex);
    if (expression.empty()) return {};
    const bool is_result = CallsMethod(Decode(flow_.StateAt(failed.bci).Operand(operand.depth)));
    return Format(R"( because {}"{}" is null)", is_result ? "the return value of " : "", expression);
  }

 private:
  struct Operand {
    int consumer_bci;
    int depth;
  };

  Instruction Decode(int bci) const { return Instruction::Decode(method_.code().bytecode, bci); }

  std::string Expression(Operand operand, int links_left, int indices_left) const {
    if (links_left == 0 || indices_left == 0) return {};
    const DataFlow::State state = flow_.StateAt(operand.consumer_bci);
    if (state.Operand(operand.depth) == DataFlow::kUnknown) return {};
    const Instruction source = Decode(state.Operand(operand.depth));
    if (CallsMethod(source)) return CalledMethod(constants_, source.index);
    switch (source.opcode) {
      case kIload:
      case kAload:
        return LocalName(source, state.locals[source.index] == kUnwritten || !IsStoredAbove(source));
      case kAconstNull:
        return "null";
      case kSipush:
        return Format("{}", source.value);
      case kGetstatic:
        return QualifiedMember(constants_, source.index);
      case kGetfield: {
        const std::string holder = Expression({source.bci, 0}, links_left - 1, indices_left);
        return Format("{}{}{}", holder, holder.empty() ? "" : ".", constants_.Member(source.index).name);
      }
      case kIaload:
      case kAaload: {
        const std::string array = Expression({source.bci, 1}, links_left - 1, indices_left);
        const std::string index = Expression({source.bci, 0}, links_left, indices_left - 1);
        return Format("{}[{}]", array.empty() ? "<array>" : array, index.empty() ? "..." : index);
      }
      default:
        return {};
    }
  }

  // HotSpot stops its analysis before it has followed a loop back, so a store further down does not count.
  bool IsStoredAbove(const Instruction& load) const {
    for (Instruction above = Decode(0); above.bci < load.bci; above = Decode(above.next())) {
      if (above.is_store() && above.index == load.index) return true;
    }
    return false;
  }

  std::string LocalName(const Instruction& load, bool is_unwritten) const {
    const std::string_view name = method_.code().LocalNameAt(constants_, load.index, load.bci);
    if (!name.empty()) return std::string(name);
    if (is_unwritten && load.index < method_.argument_slots) {
      int end = method_.is_static() ? 0 : 1;
      if (load.index < end) return "this";
      int position = 0;
      for (const std::string_view parameter : Parameters(method_.descriptor->view())) {
        ++position;
        end += InfoOf(KindOf(parameter.front())).slots;
        if (load.index < end) return Format("<parameter{}>", position);
      }
    }
    return Format("<local{}>", load.index);
  }

  const Method& method_;
  const ConstantTable& constants_;
  DataFlow flow_;
};

}  // namespace

std::string DescribeNullPointer(const Method& method, int bci) {
  if (!method.runs_bytecode()) return {};
  const Instruction failed = Instruction::Decode(method.code().bytecode, bci);
  const std::string action = FailedAction(method.holder->constants(), failed);
  return action.empty() ? action : action + Explainer(method).Cause(failed);
}

}  // namespace heddle
