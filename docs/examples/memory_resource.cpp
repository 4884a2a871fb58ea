// Shows an allocator's live and peak bytes as counters.

#include <memory_resource>
#include <tracelet/tracelet.hpp>
#include <vector>

using trace = tracelet::tracer<tracelet::output::json<"/dev/stdout">>;

class traced_resource final : public std::pmr::memory_resource {
  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    void* const block = upstream_->allocate(bytes, alignment);
    TRACELET_ALLOC(trace, "activations", bytes);
    return block;
  }
  void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override {
    TRACELET_FREE(trace, "activations", bytes);
    upstream_->deallocate(block, bytes, alignment);
  }
  bool do_is_equal(memory_resource const& other) const noexcept override { return this == &other; }

  std::pmr::memory_resource* upstream_ = std::pmr::get_default_resource();
};

int main() {
  traced_resource resource;
  std::pmr::vector<float> const input(1000, &resource);
  std::pmr::vector<float> const output(500, &resource);
}
