// The manual's recipe for a program that has ggml linked in, on one token of the model it is given.

#include <llama.h>

#include <tracelet/tracelet.hpp>

namespace {

using trace = tracelet::tracer<>;

auto begin_node(ggml_tensor const* node) {
  TRACELET_SPAN_DYNAMIC(span, trace, ggml_get_name(node),
                        tracelet::arg<"op_name">(ggml_op_desc(node)));
  return span;
}

bool trace_node(ggml_tensor* node, bool is_before, void* /*data*/) {
  static thread_local decltype(begin_node(node)) open;
  open.end();
  if (is_before) open = begin_node(node);
  return true;
}

}  // namespace

int main(int /*count*/, char** words) {
  llama_model* const model = llama_model_load_from_file(words[1], llama_model_default_params());
  llama_context_params parameters = llama_context_default_params();
  parameters.n_threads = 1;
  parameters.flash_attn_type = LLAMA_FLASH_ATTN_TYPE_DISABLED;
  parameters.cb_eval = trace_node;
  llama_token token = 1;
  return llama_decode(llama_init_from_model(model, parameters), llama_batch_get_one(&token, 1));
}
