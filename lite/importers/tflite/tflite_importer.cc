#include "lite/importers/tflite/tflite_importer.h"

#include "lite/importers/tflite/scope.h"
#include "lite/operators/custom_ops.h"
#include "lite/utils/log.h"

namespace skiff::tflite {
namespace {

OpTable MakeOpTable() {
  OpTable table;
  for (const std::span<const OpEntry> family :
       {ArithmeticOps(), LayerOps(), ShapeOps(), IndexingOps(), SequenceOps(), DetectionOps()}) {
    for (const OpEntry& entry : family) table.emplace(entry.name, &entry);
  }
  return table;
}

void RefuseUnknownOps(const ModelReader& reader, const OpTable& table) {
  std::map<std::string, int> unsupported;
  for (int64_t index = 0; index < Count(reader.model().subgraphs()); ++index) {
    const schema::SubGraph& subgraph = reader.Subgraph(index);
    for (int64_t i = 0; i < Count(subgraph.operators()); ++i) {
      const std::string name = reader.OpName(*At(subgraph.operators(), i, "op"));
      if (!table.contains(name) && FindCustomOp(name) == nullptr) ++unsupported[name];
    }
  }
  RequireAllSupported(unsupported);
}

std::string NameOr(const Scope& scope, int64_t index, const char* kind, size_t position) {
  const std::string_view name = NameOf(scope.TensorAt(index));
  scope.reader().Spend(std::ssize(name));
  return name.empty() ? Str(kind, "_", position) : std::string(name);
}

// Adds the inputs that the scope has made of variables, and returns their outputs.
std::vector<Expr> DeclareState(const Conversion& conversion, Scope& scope, Model& model) {
  std::vector<Expr> outputs;
  for (const auto& [input, tensor] : conversion.streamed) {
    model.inputs.push_back(input);
    model.outputs.push_back({input.name + "_next"});
    outputs.push_back(scope.Stored(tensor));
  }
  if (!outputs.empty() && !conversion.streams_all) {
    Warn("a recurrent layer takes one step a run, so its state has become the last ",
         outputs.size(),
         " of the model's inputs and outputs; start with zeros, and pass each run's state to the "
         "next");
  }
  if (!conversion.zeroed.empty()) {
    Warn(
        "a recurrent layer starts each run from zero, where TensorFlow Lite keeps its state until "
        "reset_all_variables(); to feed a sequence in pieces, convert with opt --stream_state");
  }
  return outputs;
}

int64_t FindKept(const Scope& scope, const std::string& name) {
  const int64_t count = Count(scope.reader().Subgraph(0).tensors());
  int64_t index = 0;
  while (index < count && NameOf(scope.TensorAt(index)) != name) ++index;
  RequireKeepable(index < count, name);
  return index;
}

}  // namespace

bool IsModel(std::span<const std::byte> content) {
  return content.size() >= 8 && schema::ModelBufferHasIdentifier(content.data());
}

Model Import(const SourceFile& file, const ModelSource& options) {
  ModelReader reader(file);
  const OpTable table = MakeOpTable();
  RefuseUnknownOps(reader, table);
  GraphBuilder builder;
  Conversion conversion = {reader, table, builder.Scalar(0), options.stream_state};
  Scope scope(conversion);

  Model model;
  std::vector<Expr> inputs;
  for (const int64_t index : ToInts(reader.Subgraph(0).inputs())) {
    const schema::Tensor& tensor = scope.TensorAt(index);
    const std::string name = NameOr(scope, index, "input", inputs.size());
    const Shape shape = ShapeOf(tensor, true);
    builder.SetName(LabelOf(tensor));
    inputs.push_back(builder.Input(name, TypeOf(tensor), shape));
    model.inputs.push_back({name, shape});
  }
  scope.Convert(inputs);
  std::vector<Expr> outputs;
  for (const int64_t index : ToInts(reader.Subgraph(0).outputs())) {
    outputs.push_back(scope.Stored(index));
    model.outputs.push_back({NameOr(scope, index, "output", model.outputs.size())});
  }
  for (const Expr state : DeclareState(conversion, scope, model)) outputs.push_back(state);
  for (const std::string& name : options.kept) {
    model.kept.push_back({name, static_cast<int>(outputs.size())});
    outputs.push_back(scope.Stored(FindKept(scope, name)));
  }
  model.graph = builder.Finish(outputs);
  Require(!model.outputs.empty(), "the model has no outputs");
  return model;
}

std::vector<std::string> SupportedOps() {
  std::vector<std::string> names;
  for (const auto& [name, entry] : MakeOpTable()) names.push_back(name);
  return names;
}

}  // namespace skiff::tflite
