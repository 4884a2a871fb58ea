#pragma once

#include <cstring>
#include <new>
#include <span>
#include <string_view>
#include <tracelet/base/fixed_string.hpp>
#include <tracelet/base/free_chunks.hpp>
#include <tracelet/base/text.hpp>
#include <tracelet/chunks/hash_tree.hpp>
#include <tracelet/chunks/site_text.hpp>
#include <tracelet/platform/atomic.hpp>
#include <tracelet/platform/memory.hpp>
#include <tracelet/record/backend.hpp>
#include <tracelet/record/layout.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

inline bool is_registered(site_ref site) noexcept {
  return site.words == nullptr || platform::load_acquire(site.words->head) != 0;
}

/// Where a catalog gets its memory, if that is neither the heap nor a static area.
class catalog_source {
 public:
  /// At least `size` zeroed bytes, or none.
  virtual std::span<std::byte> take_for_catalog(std::size_t size) noexcept = 0;

 protected:
  ~catalog_source() = default;
};

/// What a trace keeps for good: its sites, its facts, and the memory for its threads' blocks. The
/// caller holds the trace buffer's lock. Each entry is complete before a release store links it,
/// since a journal may be read, or its writer killed, at any moment.
class catalog {
 public:
  /// Without an area it takes pages as it needs them.
  explicit catalog(std::span<std::byte> area) noexcept {
    if (area.empty()) return;
    unused_ = area;
    size_ = area.size();
  }

  /// Before any entry. The root then comes first in that memory.
  TRACELET_DETAIL_INLINE void use(catalog_source& source) noexcept {
    source_ = &source;
    if (auto* const root = make<trace_root>()) root_ = root;
    last_link_ = &root_->facts;
  }

  trace_root& root() const noexcept { return *root_; }

  /// Whether an area that cannot grow has less than this part of it left.
  bool has_less_than_one_in(std::size_t parts) const noexcept {
    return unused_.size() < size_ / parts;
  }

  /// A zeroed `T` with room for `more` bytes after it, or null.
  template <class T>
  TRACELET_DETAIL_INLINE T* make(std::size_t more = 0) noexcept {
    void* const place = allocate(sizeof(T) + more, alignof(T));
    return place != nullptr ? new (place) T{} : nullptr;
  }

  /// Null if there is no room. The strings are copied, because the site may be in a
  /// plugin; if that is loaded again, its sites get their old ids.
  TRACELET_DETAIL_COLD site_entry* add_site(site_ref site) noexcept {
    std::size_t size = 0;
    for (int i = 3; i >= 0; --i) {
      size = size << 8U | static_cast<unsigned char>(site.description[i]);
    }
    std::string_view const description(site.description + 4, size);
    std::string_view const file = site.file;

    site_entry*& bucket = buckets_[hash_text(description) % std::size(buckets_)];
    for (site_entry* known = bucket; known != nullptr; known = known->same_hash) {
      if (is_same_text({text_after(known), known->description_size}, description) &&
          is_same_text({text_after(known) + size, known->file_size}, file)) {
        return known;
      }
    }
    site_entry* const entry = link_site({description}, file);
    if (entry == nullptr) return nullptr;
    entry->same_hash = bucket;
    bucket = entry;
    return entry;
  }

  /// Adds a site under the next id. A null character follows its text. Null if there is no room.
  TRACELET_DETAIL_COLD site_entry* link_site(text_parts description,
                                             std::string_view file) noexcept {
    if (root_->newest_site != nullptr && root_->newest_site->id == site_id_mask) return nullptr;
    std::size_t size = 0;
    for (std::string_view const part : description) size += part.size();
    auto* const entry = make<site_entry>(size + file.size() + 1);
    if (entry == nullptr) return nullptr;
    entry->older = root_->newest_site;
    entry->id = entry->older != nullptr ? entry->older->id + 1 : 1;
    entry->description_size =
        static_cast<std::uint32_t>(copy_parts(text_after(entry), description));
    entry->file_size = static_cast<std::uint32_t>(file.size());
    copy_parts(text_after(entry) + size, {file, null_character});
    platform::store_release(root_->newest_site, entry);
    return entry;
  }

  /// Replaces any fact of this key, in place if it fits. False if there is no room.
  TRACELET_DETAIL_COLD bool set_fact(field const& fact, bool from_user) noexcept {
    std::string_view const key = cut_text(fact.key, text_limit);
    std::string_view const text = cut_text(fact.text, fact_limit);
    std::string_view const ending = text.size() < fact.text.size() ? ellipsis : "";
    std::size_t const size = key.size() + text.size() + ending.size();

    hash_node*& node = node_of(key, from_user);
    if (node == nullptr) {
      auto* const added = make<fact_node>();
      if (added == nullptr) return false;
      added->hash = hash_of(key, from_user);
      node = added;
    }
    fact_entry**& known_link = static_cast<fact_node*>(node)->link;
    fact_entry** const link = known_link != nullptr ? known_link : last_link_;
    fact_entry* entry = *link;
    if (entry == nullptr || entry->capacity < size) {
      std::size_t const capacity = entry != nullptr ? 2 * size : size;
      entry = make<fact_entry>(capacity);
      if (entry == nullptr) return false;
      entry->next = *link != nullptr ? (*link)->next : nullptr;
      entry->capacity = static_cast<std::uint32_t>(capacity);
    }
    copy_parts(text_after(entry), {key, text, ending});
    entry->bits = fact.bits;
    entry->key_size = static_cast<std::uint32_t>(key.size());
    entry->text_size = static_cast<std::uint32_t>(size - key.size());
    entry->kind = fact.kind;
    entry->from_user = from_user ? 1 : 0;
    platform::store_release(*link, entry);

    known_link = link;
    if (fact_entry* const next = entry->next) {
      hash_node* const behind = node_of({text_after(next), next->key_size}, next->from_user != 0);
      static_cast<fact_node*>(behind)->link = &entry->next;
    } else {
      last_link_ = &entry->next;
    }
    ++fact_changes_;
    return true;
  }

  std::uint64_t fact_changes() const noexcept { return fact_changes_; }

 private:
  static constexpr std::size_t fact_limit = 64 * kibibyte;

  /// Finds a fact without a walk along the list.
  struct fact_node : hash_node {
    fact_entry** link;
  };

  TRACELET_DETAIL_COLD static std::uint64_t hash_of(std::string_view key, bool from_user) noexcept {
    return hash_text(key) + (from_user ? 1 : 0);
  }
  TRACELET_DETAIL_INLINE hash_node*& node_of(std::string_view key, bool from_user) noexcept {
    return find_link(facts_, hash_of(key, from_user));
  }

  TRACELET_DETAIL_COLD void* allocate(std::size_t size, std::size_t alignment) noexcept {
    std::size_t gap = (0 - reinterpret_cast<std::uintptr_t>(unused_.data())) % alignment;
    if (gap + size > unused_.size()) {
      std::span<std::byte> const more = take_more(size + alignment);
      if (more.empty()) return nullptr;
      unused_ = more;
      gap = 0;
    }
    return carve(unused_, gap + size) + gap;
  }

  TRACELET_DETAIL_INLINE std::span<std::byte> take_more(std::size_t size) const noexcept {
    if (source_ != nullptr) return source_->take_for_catalog(size);
    size += 64 * kibibyte;
    std::byte* const pages = size_ == 0 ? platform::take_pages(size, false) : nullptr;
    return {pages, pages != nullptr ? size : 0};
  }

  std::span<std::byte> unused_;
  std::size_t size_ = 0;  // of an area that cannot grow
  catalog_source* source_ = nullptr;
  trace_root own_root_{};
  trace_root* root_ = &own_root_;
  site_entry* buckets_[509]{};
  hash_node* facts_ = nullptr;
  fact_entry** last_link_ = &own_root_.facts;
  std::uint64_t fact_changes_ = 0;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
