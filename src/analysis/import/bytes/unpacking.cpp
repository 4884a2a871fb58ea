#include "analysis/import/bytes/unpacking.hpp"

#include <filesystem>

#include "analysis/base/suffix.hpp"
#include "analysis/import/bytes/archive_source.hpp"
#include "analysis/import/bytes/deflated_source.hpp"

namespace tracelet::analysis {
namespace {

using namespace std::string_view_literals;

constexpr packing packings[] = {
    {"zstd", 0, "\x28\xB5\x2F\xFD", ARCHIVE_FILTER_ZSTD, archive_read_support_format_raw},
    {"zstd", 0, "\x50\x2A\x4D\x18", ARCHIVE_FILTER_ZSTD,
     archive_read_support_format_raw},  // pzstd's
    {"xz", 0, "\xFD\x37zXZ", ARCHIVE_FILTER_XZ, archive_read_support_format_raw},
    {"bzip2", 4, "1AY&SY", ARCHIVE_FILTER_BZIP2, archive_read_support_format_raw},
    {"zip", 0, "PK\x03\x04", ARCHIVE_FILTER_NONE, archive_read_support_format_zip_streamable},
    {"zip", 0, "PK\x05\x06", ARCHIVE_FILTER_NONE, archive_read_support_format_zip_streamable},
    {"tar", 257, "ustar\00000"sv, ARCHIVE_FILTER_NONE, archive_read_support_format_tar},
    {"tar", 257, "ustar  \0"sv, ARCHIVE_FILTER_NONE, archive_read_support_format_tar}};

class part_source final : public byte_source {
 public:
  part_source(std::string_view bytes, byte_source& whole) : byte_source(&whole), rest_(bytes) {
    begin();
  }

 private:
  std::size_t fill(std::span<char> room) override {
    std::size_t const size = rest_.copy(room.data(), room.size());
    rest_.remove_prefix(size);
    return size;
  }

  std::string_view rest_;
};

packing const* packing_of(byte_source const& source) {
  std::string_view const start = source.block();
  for (packing const& kind : packings) {
    if (start.substr(std::min(kind.magic_offset, start.size())).starts_with(kind.magic))
      return &kind;
  }
  return nullptr;
}

/// A name is only ever a label, so one such as "../x" is harmless.
struct archive_walk {
  void enter(byte_source& archive, std::filesystem::path const& folder) {
    archive_source files(archive, *packing_of(archive));
    while (auto const file = files.next_file()) {
      auto const path =
          folder / std::filesystem::path(file->name).lexically_normal().relative_path();
      auto const is_hidden = [](auto const& part) {
        return part.string().starts_with('.') && part != "..";
      };
      if (std::any_of(path.begin(), path.end(), is_hidden) || (file->has_data && take(path, files)))
        continue;
      if (notes->size() < limits::notes_on_files) {
        notes->push_back(fmt::format("{}: left out, since it is {}", path.string(),
                                     file->has_data ? "not named as a trace" : "a link"));
      }
    }
    is_cut = is_cut || files.cut();
  }

  bool take(std::filesystem::path const& path, byte_source& file) {
    std::string const name = path.filename().string();
    bool is_taken = is_named_as_trace(name) || name == "-";  // zip names a pipe so
    if (is_taken) {
      has_trace = true;
      visit(path.string(), file);
    } else if (is_named_as_archive(name)) {
      decompress(file, *notes, [&](byte_source& inner) {
        is_taken = is_archive(inner);
        if (is_taken) enter(inner, path);
      });
    }
    return is_taken;
  }

  trace_notes* notes;
  std::function<void(std::string const&, byte_source&)> visit;
  bool has_trace = false, is_cut = false;
};

}  // namespace

void decompress(byte_source& source, trace_notes& notes,
                std::function<void(byte_source&)> const& read) {
  if (source.block().starts_with(deflated_source::gzip_magic)) {
    auto const plain = std::make_unique<deflated_source>(source);  // its tables are large
    decompress(*plain, notes, read);
    if (plain->has_tail()) notes.emplace_back("the bytes after the gzip data are ignored");
  } else if (packing const* const kind = packing_of(source);
             kind != nullptr && !is_archive(source)) {
    archive_source plain(source, *kind);
    plain.next_file();
    decompress(plain, notes, read);
  } else {
    read(source);
  }
}

void decompress_part(std::string_view part, byte_source& whole,
                     std::function<void(byte_source&)> const& read) {
  part_source packed(part, whole);
  if (packing_of(packed) == nullptr) return read(*std::make_unique<deflated_source>(packed));
  trace_notes unsaid;
  decompress(packed, unsaid, read);
}

bool is_archive(byte_source const& source) {
  packing const* const kind = packing_of(source);
  return kind != nullptr && kind->filter == ARCHIVE_FILTER_NONE;
}

bool for_each_trace_in(byte_source& archive, trace_notes& notes,
                       std::function<void(std::string const&, byte_source&)> const& visit) {
  archive_walk walk{&notes, visit};
  walk.enter(archive, {});
  if (!walk.has_trace) throw trace_error("this archive holds no .json, .pftrace or .tracelet file");
  if (walk.is_cut) notes.emplace_back("the archive is cut off, so later files may be missing");
  return walk.is_cut;
}

}  // namespace tracelet::analysis
