#include "lite/api/plugin/backend.h"

#include <algorithm>
#include <unordered_set>

#include "lite/api/plugin/view.h"
#include "lite/model/limits.h"

namespace skiff::plugin {
namespace {

std::unique_ptr<Kernel> MakeNodeKernel(const Operation& operation);

class PluginBackend final : public Backend {
 public:
  PluginBackend(const skiff_plugin& plugin, bool custom_ops_only) : plugin_(plugin) {
    aliases_.reserve(plugin.kernel_count);
    for (const skiff_plugin_kernel& kernel : std::span(plugin.kernels, plugin.kernel_count)) {
      const Op op = OpOf(kernel);
      if (op != Op::kCustom && custom_ops_only) continue;
      aliases_.push_back(op == Op::kCustom ? Str(kernel.op, ":", kernel.alias) : kernel.alias);
      entries_.push_back({op, aliases_.back().c_str(), nullptr, MakeNodeKernel, {}});
      sources_.push_back(&kernel);
      is_device_ |= kernel.run == nullptr;
    }
    if (plugin.open != nullptr) Call(plugin, plugin.open, &device_);
  }
  PluginBackend(const PluginBackend&) = delete;
  PluginBackend& operator=(const PluginBackend&) = delete;
  ~PluginBackend() override {
    if (plugin_.close != nullptr) plugin_.close(device_);
  }

  const skiff_plugin& plugin() const { return plugin_; }
  void* device() const { return device_; }
  const skiff_plugin_kernel& SourceOf(const KernelEntry& entry) const {
    return *sources_[&entry - entries_.data()];
  }

  std::string name() const override { return plugin_.name; }
  std::span<const KernelEntry> kernels() const override { return entries_; }
  bool is_device() const override { return is_device_; }

  const KernelEntry* Choose(const Operation& operation) const override {
    for (const KernelEntry& entry : entries_) {
      if (entry.op != operation.op()) continue;
      const skiff_plugin_kernel& kernel = SourceOf(entry);
      if (entry.op == Op::kCustom && operation.attrs<CustomAttrs>().name != kernel.op) continue;
      if (kernel.accepts == nullptr) return &entry;
      View view;
      const skiff_plugin_node node = view.Add(operation, kernel);
      if (kernel.accepts(device_, &node) != 0) return &entry;
    }
    return nullptr;
  }

  std::string ExplainRefusal(const Operation& operation) const override {
    // A custom op need not have an input to name.
    return operation.op() == Op::kCustom ? "it has no kernel that takes this custom op"
                                         : Backend::ExplainRefusal(operation);
  }

  size_t PartitionSize(std::span<const PlacedNode> nodes,
                       const Readers& /*readers*/) const override {
    const auto alone = [&](const PlacedNode& node) { return SourceOf(*node.entry).run != nullptr; };
    return std::ranges::find_if(nodes, alone) - nodes.begin();
  }

  std::unique_ptr<PartitionKernel> MakePartition(const Partition& partition) const override;

 private:
  const skiff_plugin& plugin_;
  void* device_ = nullptr;
  bool is_device_ = false;
  std::vector<std::string> aliases_;
  std::vector<KernelEntry> entries_;
  std::vector<const skiff_plugin_kernel*> sources_;
};

class NodeKernel final : public Kernel {
 public:
  explicit NodeKernel(const Operation& operation) : operation_(operation) {}

  ScratchSize Prepare(const PrepareContext& context) override {
    backend_ = &static_cast<const PluginBackend&>(context.backend);
    const KernelEntry* entry = backend_->Choose(operation_);
    Require(entry != nullptr, "plugin '", backend_->name(), "' accepted it, and then declined it");
    view_ = View(&context.weights);
    node_ = view_.Add(operation_, backend_->SourceOf(*entry));
    declared_.clear();
    for (const Tensor* output : operation_.outputs) declared_.push_back(output->shape);
    return {};
  }

  void Run(const RunContext& /*context*/) override {
    for (const Tensor* input : operation_.inputs) {
      if (input != nullptr) view_.Of(*input).data = input->data;
    }
    if (node_.kernel->infer != nullptr) SizeOutputs();
    for (const Tensor* output : operation_.outputs) view_.Of(*output).data = output->data;
    Call(backend_->plugin(), node_.kernel->run, backend_->device(), &node_);
  }

 private:
  // The optimizer has relied on what the plugin told it then.
  void SizeOutputs() {
    Call(backend_->plugin(), node_.kernel->infer, &node_);
    for (size_t i = 0; i < declared_.size(); ++i) {
      const DType type = TypeOf(*node_.outputs[i]);
      const Shape shape = ShapeOf(*node_.outputs[i]);
      Require(type == operation_.out(i).type && shape.known() && MayEqual(shape, declared_[i]),
              "the plugin makes output ", i, " ", type, shape, "; expected ",
              operation_.out(i).type, declared_[i], " with every extent known");
      CheckSize(shape);
      operation_.out(i).Allocate(shape);
    }
  }

  const Operation& operation_;
  const PluginBackend* backend_ = nullptr;
  View view_;
  skiff_plugin_node node_ = {};
  std::vector<Shape> declared_;
};

std::unique_ptr<Kernel> MakeNodeKernel(const Operation& operation) {
  return std::make_unique<NodeKernel>(operation);
}

class Program final : public PartitionKernel {
 public:
  Program(const PluginBackend& backend, const Partition& partition)
      : backend_(backend), partition_(partition) {}
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program() override {
    if (program_ != nullptr) backend_.plugin().release(program_);
  }

  ScratchSize Prepare(const PrepareContext& context) override {
    view_ = View(&context.weights);
    nodes_.clear();
    std::unordered_set<const Tensor*> varying(partition_.inputs.begin(), partition_.inputs.end());
    for (const auto& [operation, entry] : partition_.nodes) {
      nodes_.push_back(view_.Add(*operation, backend_.SourceOf(*entry)));
      varying.insert(operation->outputs.begin(), operation->outputs.end());
      for (const Tensor* input : operation->inputs) {
        if (input != nullptr && !varying.contains(input)) view_.Of(*input).data = input->data;
      }
    }
    inputs_ = Descriptors(partition_.inputs);
    outputs_ = Descriptors(partition_.outputs);
    described_ = {nodes_.data(),  nodes_.size(),   inputs_.data(),
                  inputs_.size(), outputs_.data(), outputs_.size()};
    Call(backend_.plugin(), backend_.plugin().prepare, backend_.device(), &described_, &program_);
    return {};
  }

  void Run(const RunContext& /*context*/) override {
    for (size_t i = 0; i < inputs_.size(); ++i) inputs_[i]->data = partition_.inputs[i]->data;
    for (size_t i = 0; i < outputs_.size(); ++i) outputs_[i]->data = partition_.outputs[i]->data;
    Call(backend_.plugin(), backend_.plugin().run, program_, &described_);
  }

 private:
  std::vector<skiff_plugin_tensor*> Descriptors(const std::vector<Tensor*>& tensors) {
    std::vector<skiff_plugin_tensor*> descriptors;
    for (const Tensor* tensor : tensors) descriptors.push_back(&view_.Of(*tensor));
    return descriptors;
  }

  const PluginBackend& backend_;
  const Partition& partition_;
  View view_;
  std::vector<skiff_plugin_node> nodes_;
  std::vector<skiff_plugin_tensor*> inputs_;
  std::vector<skiff_plugin_tensor*> outputs_;
  skiff_plugin_partition described_ = {};
  void* program_ = nullptr;
};

std::unique_ptr<PartitionKernel> PluginBackend::MakePartition(const Partition& partition) const {
  return std::make_unique<Program>(*this, partition);
}

}  // namespace

Op OpOf(const skiff_plugin_kernel& kernel) {
  if (kernel.infer != nullptr) return Op::kCustom;
  for (const Op op : EnumValuesOp()) {
    if (op == Op::NONE || ToString(op) != kernel.op) continue;
    Require(!SizesItsOutputs(op) && op != Op::kExtents, "plugins cannot run the op '", op, "'");
    return op;
  }
  Fail("there is no canonical op '", kernel.op, "', and a custom op needs an infer function");
}

std::shared_ptr<const Backend> MakeBackend(const skiff_plugin& plugin, bool custom_ops_only) {
  return std::make_shared<PluginBackend>(plugin, custom_ops_only);
}

}  // namespace skiff::plugin
