#pragma once

#include <string_view>
#include <tracelet/base/settings.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace cli::page {

// The policy makes the browser refuse any request, whatever a trace's text might achieve.
inline constexpr std::string_view head = R"html(
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="tracelet">
<title>tracelet report</title>
)html";

// The scripts fill it in.
inline constexpr std::string_view body = R"html(
<header>
  <div class="heading"><span class="brand">tracelet</span><h1 id="title"></h1></div>
  <dl id="facts"></dl>
  <input id="search" type="search" placeholder="Search names  ( / )" aria-label="Search names"
         autocomplete="off" spellcheck="false">
</header>
<main>
  <noscript>This report needs JavaScript.</noscript>
  <section id="warnings" aria-label="Warnings" hidden></section>
  <p id="empty" hidden>There are no spans to show.</p>

  <section id="flame-section">
    <div class="bar">
      <h2>Flame graph</h2>
      <span id="lanes" role="group" aria-label="Kind of span" hidden>
        <button>Threads</button><button>Async</button>
      </span>
      <span id="legend" hidden>
        <i class="slower"></i>slower <i class="faster"></i>faster
        <i class="added"></i>added <i class="same"></i>within noise
        <i class="slower pale"></i>pale: too few calls to judge
      </span>
      <span id="matched" class="hint" role="status"></span>
      <span class="hint end">Click to zoom. Keys: arrows, Enter, Esc.</span>
      <button id="reset">Reset zoom</button>
    </div>
    <div id="flame" tabindex="0" role="application" aria-label="Flame graph"
         aria-describedby="frame-info"><div id="frames"></div></div>
    <p id="frame-info" aria-live="polite"></p>
    <p id="flame-cuts" class="cuts"></p>
  </section>

  <div id="names">
    <section>
      <div class="bar">
        <h2>Names</h2><span id="row-count" class="hint" role="status"></span>
        <span class="hint end">Click a heading to sort, or a row for its durations.</span>
      </div>
      <div id="table-box">
        <table><thead><tr id="columns"></tr></thead><tbody id="rows"></tbody></table>
        <button id="more">Show more</button>
      </div>
      <p id="table-cuts" class="cuts"></p>
    </section>
    <section id="detail" aria-label="The selected name"></section>
  </div>

  <section id="counter-section">
    <div class="bar"><h2>Counters</h2></div>
    <div id="counters"></div>
    <p id="counter-cuts" class="cuts"></p>
  </section>

  <footer>
    <ul id="remarks"></ul>
    <p>For the timeline, open the trace in Perfetto.</p>
  </footer>
</main>
)html";

}  // namespace cli::page
}  // namespace TRACELET_ABI
}  // namespace tracelet
