#pragma once

#include <string_view>
#include <tracelet/base/status.hpp>
#include <tracelet/blueprint/policy_set.hpp>
#include <tracelet/record/site.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {

/// What `tracer::measure` found, in nanoseconds.
struct overhead {
  double span_ns = 0;        // an empty span that is recorded
  double span_off_ns = 0;    // the same while the switch is off
  double clock_cost_ns = 0;  // one reading; a span needs two
  double clock_resolution_ns = 0;
};

namespace detail {

/// Defined in utilities/measure.hpp.
template <class Policies>
overhead measure_overhead();

/// Defined in utilities/totals_rows.hpp, which core.hpp leaves out because it needs <vector>. The
/// name is what the compiler then shows.
template <class Row>
struct include_tracelet_hpp_for_totals;

/// `String` is a parameter so that only a user of this needs <string>.
template <class Function, class String = std::string>
class file_callback_of final : public file_callback {
 public:
  explicit file_callback_of(Function function) : function_(std::move(function)) {}
  void call(std::string_view path) override {
    String const text(path);
    function_(text);
  }

 private:
  Function function_;
};

/// Text in UTF-8, or a `std::filesystem::path`, whose header is too costly to include.
template <class T>
concept path_like = text_like<T> || requires(T const& path) {
  path.u8string();
};

/// Calls `use` with the path as a `string_view`.
template <path_like T>
auto with_path_text(T const& path, auto const& use) {
  if constexpr (text_like<T>) {
    return use(as_text(path));
  } else {
    auto const utf8 = path.u8string();
    return use(std::string_view(reinterpret_cast<char const*>(utf8.data()), utf8.size()));
  }
}

template <class Content>
field make_field(std::string_view key, Content const& content) noexcept {
  if constexpr (std::is_same_v<Content, bool>) {
    return {field_kind::boolean, key, content ? 1U : 0U};
  } else if constexpr (std::is_floating_point_v<Content>) {
    return real_field(key, static_cast<double>(content));
  } else if constexpr (number<Content>) {
    constexpr bool is_signed = std::is_signed_v<decltype(stored_number(content))>;
    return {is_signed ? field_kind::integer : field_kind::unsigned_integer, key,
            static_cast<std::uint64_t>(content)};
  } else {
    return text_field(key, as_text(content));
  }
}

/// The calls of a tracer. Any thread may make them.
template <class Policies>
struct tracer_calls {
  /// Whether the tracer is compiled in.
  static constexpr bool enabled = true;

  static bool recording() noexcept { return trace::template request<&services::recording>(); }
  static void start() noexcept {
    switched<&services::set_switch>(true);
    if constexpr (!Policies::plan.is_image()) {
      // A step that began while the switch was off has no mark yet.
      std::uint32_t const present = platform::load_relaxed(engine().present_step);
      if (present != platform::load_relaxed(engine().marked_step) && recording())
        mark_step(present);
    }
  }
  static void stop() noexcept { switched<&services::set_switch>(false); }

  /// On failure the filter or the schedule stays as it was.
  template <text_like Text = std::string_view>
  static status set_filter(Text const& patterns) noexcept {
    return switched<&services::set_filter>(as_text(patterns));
  }
  template <text_like Text = std::string_view>
  static status set_schedule(Text const& schedule) noexcept {
    return switched<&services::set_schedule>(as_text(schedule));
  }

  /// Stores the text in the trace, once however often it is given.
  template <text_like Text = std::string_view>
  static name intern(Text const& text) noexcept {
    return name_access::make(intern_text<trace_access<typename Policies::key>>(as_text(text)));
  }

  /// Ends a step or a frame: moves the schedule on, and marks the next step in the trace.
  static void step() noexcept {
    if (std::int64_t const number = trace::template request<&services::step>(); number >= 0)
      mark_step(number);
  }

  /// `budget` limits the bytes of tensors' data in one trace.
  static void set_tensor_detail(tensor_detail wanted,
                                std::uint64_t budget = default_tensor_budget) noexcept {
    trace::template request<&services::set_tensor_detail>(wanted, budget);
  }

  static void set_output(path_like auto const& pattern) {
    with_path_text(pattern, [](std::string_view text) {
      trace::template request<&services::set_output>(text);
    });
  }

  /// `content` is text, a number or a bool. It replaces any earlier one of this key.
  template <class Key, class Content>
  static void set_metadata(Key const& key, Content const& content) noexcept {
    trace::template request<&services::set_metadata>(make_field(as_text(key), content));
  }

  /// `callback` gets each finished file's path as a `std::string`, on the thread that wrote it.
  template <std::invocable<std::string const&> Callback>
  static void on_file(Callback callback) {
    trace::template request<&services::on_file>(
        new file_callback_of<Callback>(std::move(callback)));
  }

  /// Adds events that were lost before they reached the tracer to the trace's count of dropped
  /// ones.
  static void report_dropped(std::uint64_t count) noexcept {
    trace::template request<&services::count_drops>(count);
  }

  /// This thread's id in the trace, for `on_thread`.
  static std::uint32_t thread_id() noexcept {
    return trace::template request<&services::thread_id>();
  }

  /// Pays now for the memory of the next `bytes` of events, so that recording takes no page fault.
  static status reserve(std::size_t bytes) noexcept {
    return trace::template request<&services::reserve>(bytes);
  }

  /// Writes a snapshot and goes on: to `path`, or else to the next file of the output's pattern.
  static status dump() noexcept { return engine().dump("", nullptr); }
  static status dump(path_like auto const& path) {
    return with_path_text(path, [](std::string_view text) { return engine().dump(text, nullptr); });
  }
  /// Writes a snapshot to `sink`, in the format of the first file output.
  static status dump(byte_sink& sink) noexcept { return engine().dump("", &sink); }

  /// Forgets the finished events, and frees their room. Spans that are open stay.
  static void clear() noexcept { trace::template request<&services::clear>(); }

  /// Stops recording for good and writes the final trace, which otherwise happens at exit.
  static status shutdown() noexcept { return engine().shutdown(); }

  /// SIGINT, SIGTERM and SIGHUP write the final trace, and then end the program. SIGUSR1 flips the
  /// switch, and SIGUSR2 dumps. A signal that the program handles or ignores is left to it.
  static status handle_signals() noexcept { return engine().handle_signals(); }

  /// With `storage::totals`: a `std::vector<span_totals>` of the rows so far, most self time first.
  /// Their names stay valid.
  static auto totals() { return read_totals(false); }
  /// The same, and starts again from nothing, with no span missed in between.
  static auto reset_totals() { return read_totals(true); }

  // These three are for `storage::image`.

  /// The trace as it stands. These bytes, saved in any way, are a file that every command reads.
  static std::span<std::byte const> image() noexcept { return image_calls().image(); }
  /// Until the next call, events outside interrupt handlers are this task's. The low 24 bits count.
  static void set_task(std::uint32_t number) noexcept { image_calls().set_task(number); }
  /// Reads the clock, so that a counter does not wrap unseen while nothing is recorded.
  static void keep_time() noexcept { image_calls().keep_time(); }

  /// Times this configuration on this machine, in a trace of its own that is never written.
  static overhead measure() { return measure_overhead<Policies>(); }

 private:
  using trace = trace_access<typename Policies::key>;

  static auto image_calls() noexcept {
    static_assert(Policies::plan.is_image(),
                  "tracelet: image, set_task and keep_time need storage::image");
    return trace{};
  }

  static backend& engine() noexcept { return trace::engine(); }

  static void mark_step(std::int64_t number) noexcept {
    using step_site = site<source<Policies>, "step", "", 0>;
    if constexpr (!Policies::plan.is_image())
      platform::store_relaxed(engine().marked_step, static_cast<std::uint32_t>(number));
    step_site::template append<site_kind::step>(nullptr, arg_in<step_site, "step">(number));
  }

  template <auto Service>
  static auto switched(auto setting) noexcept {
    static_assert(
        Policies::is_switched,
        "tracelet: start, stop, set_filter and set_schedule need filter::runtime. Make it "
        "the tracer's filter, or add it with filter::all_of<filter::runtime<>, ...>.");
    return trace::template request<Service>(setting);
  }

  template <class Row = span_totals>
  static auto read_totals(bool reset) {
    static_assert(Policies::plan.full_chunks == fate::totalled,
                  "tracelet: totals and reset_totals need storage::totals<>");
    return include_tracelet_hpp_for_totals<Row>::template read<trace>(reset);
  }
};

/// Every call compiles, succeeds and leaves no code. The arguments are taken as they come, so that
/// not even a conversion is left.
template <>
struct tracer_calls<null_policies> {
  static constexpr bool enabled = false;

  TRACELET_DETAIL_INLINE static constexpr bool recording() noexcept { return false; }
  TRACELET_DETAIL_INLINE static void start() noexcept {}
  TRACELET_DETAIL_INLINE static void stop() noexcept {}
  template <class Text = std::string_view>
  TRACELET_DETAIL_INLINE static status set_filter(Text const& /*patterns*/) noexcept {
    return {};
  }
  template <class Text = std::string_view>
  TRACELET_DETAIL_INLINE static status set_schedule(Text const& /*text*/) noexcept {
    return {};
  }
  template <class Text = std::string_view>
  TRACELET_DETAIL_INLINE static name intern(Text const& /*text*/) noexcept {
    return {};
  }
  TRACELET_DETAIL_INLINE static void step() noexcept {}
  TRACELET_DETAIL_INLINE static void set_tensor_detail(tensor_detail /*wanted*/,
                                                       std::uint64_t /*budget*/ = 0) noexcept {}
  TRACELET_DETAIL_INLINE static void set_output(auto const& /*pattern*/) noexcept {}
  TRACELET_DETAIL_INLINE static void set_metadata(auto const& /*key*/,
                                                  auto const& /*content*/) noexcept {}
  TRACELET_DETAIL_INLINE static void on_file(auto const& /*callback*/) noexcept {}
  TRACELET_DETAIL_INLINE static void report_dropped(std::uint64_t /*count*/) noexcept {}
  TRACELET_DETAIL_INLINE static std::uint32_t thread_id() noexcept { return 0; }
  TRACELET_DETAIL_INLINE static status reserve(std::size_t /*bytes*/) noexcept { return {}; }
  TRACELET_DETAIL_INLINE static status dump(auto&&... /*where*/) noexcept { return {}; }
  TRACELET_DETAIL_INLINE static void clear() noexcept {}
  TRACELET_DETAIL_INLINE static status shutdown() noexcept { return {}; }
  TRACELET_DETAIL_INLINE static status handle_signals() noexcept { return {}; }
  template <class Row = span_totals>
  TRACELET_DETAIL_INLINE static auto totals() noexcept {
    return include_tracelet_hpp_for_totals<Row>::none();
  }
  template <class Row = span_totals>
  TRACELET_DETAIL_INLINE static auto reset_totals() noexcept {
    return totals<Row>();
  }
  TRACELET_DETAIL_INLINE static std::span<std::byte const> image() noexcept { return {}; }
  TRACELET_DETAIL_INLINE static void set_task(std::uint32_t /*number*/) noexcept {}
  TRACELET_DETAIL_INLINE static void keep_time() noexcept {}
  TRACELET_DETAIL_INLINE static overhead measure() noexcept { return {}; }
};

template <class T>
TRACELET_DETAIL_INLINE constexpr bool name_thread(auto const& text) noexcept {
  [[maybe_unused]] std::string_view const name = as_text(text);
  if constexpr (T::enabled) {
    if (!TRACELET_DETAIL_IS_CONSTANT_EVALUATED()) {
      trace_access<typename T::policies::key>::template request<&services::name_thread>(name);
    }
  }
  return true;
}

template <class Tracer, class Policies>
struct declared_key_of : std::type_identity<typename Policies::key> {};
template <class Tracer>
struct declared_key_of<Tracer, null_policies> : std::type_identity<Tracer> {};

}  // namespace detail

/// A trace. It takes at most one storage, filter, output, clock and tag, in any order; the defaults
/// are `storage::journal<>`, `filter::runtime<>`, `output::json<>` and `clock::fast`.
template <class... Policies>
struct tracer : detail::tracer_calls<typename detail::choose_policies<Policies...>::type> {
  // For the macros.
  using policies = typename detail::choose_policies<Policies...>::type;
  using source = std::conditional_t<detail::is_compiled_in<policies>("", level::info),
                                    detail::source<policies>, detail::null_source>;
  using declared_key = typename detail::declared_key_of<tracer, policies>::type;
};

using null_tracer = tracer<storage::null>;

/// Records into `T`'s trace under a category. It is null where `T`'s filter rejects it at compile
/// time.
template <class T, detail::fixed_string Name, level Level = level::info>
struct category
    : detail::tracer_calls<
          std::conditional_t<detail::is_compiled_in<typename T::policies>(Name.view(), Level),
                             typename T::policies, detail::null_policies>> {
  // For the macros.
  using policies = typename T::policies;
  static constexpr auto category_name = Name;
  static constexpr level category_rank = Level;
  using source = std::conditional_t<category::enabled, detail::source<policies, category>,
                                    detail::null_source>;
};

}  // namespace TRACELET_ABI
}  // namespace tracelet
