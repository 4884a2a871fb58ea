#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace tracelet::python {

// The three structures of Arrow's C data and stream interfaces, whose layout its specification
// fixes.

struct arrow_schema {
  char const *format, *name, *metadata;
  std::int64_t flags, child_count;
  arrow_schema** children;
  arrow_schema* dictionary;
  void (*release)(arrow_schema*);
  void* owner;
};

struct arrow_array {
  std::int64_t length, null_count, offset, buffer_count, child_count;
  void const** buffers;
  arrow_array** children;
  arrow_array* dictionary;
  void (*release)(arrow_array*);
  void* owner;
};

struct arrow_stream {
  int (*get_schema)(arrow_stream*, arrow_schema*);
  int (*get_next)(arrow_stream*, arrow_array*);
  char const* (*get_last_error)(arrow_stream*);
  void (*release)(arrow_stream*);
  void* owner;
};

/// Frees what `owner` points to, and marks the structure as released.
template <class Owner, class Structure>
void release_owner(Structure* released) {
  delete static_cast<Owner*>(released->owner);
  released->release = nullptr;
}

/// The children of a schema or an array. A consumer may move one out, which marks it as released.
template <class Structure>
class arrow_children {
 public:
  explicit arrow_children(std::size_t count) : all_(count) {
    for (Structure& child : all_) pointers_.push_back(&child);
  }
  arrow_children(arrow_children const&) = delete;
  arrow_children& operator=(arrow_children const&) = delete;
  ~arrow_children() {
    for (Structure& child : all_) {
      if (child.release != nullptr) child.release(&child);
    }
  }

  Structure** data() noexcept { return pointers_.data(); }
  Structure& operator[](std::size_t at) { return all_[at]; }

 private:
  std::vector<Structure> all_;
  std::vector<Structure*> pointers_;
};

}  // namespace tracelet::python
