#pragma once

#include <string_view>
#include <tracelet/base/settings.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace cli::page {

/// The look of the page, light and dark.
inline constexpr std::string_view style = R"css(
:root {
  color-scheme: light dark;
  --page: #f4f5f7; --card: #fff; --line: #e1e4e9; --text: #1b2029; --dim: #5d6675;
  --accent: #3563d4; --tint: #e9effd; --warning: #fff5dc; --warning-line: #dc9c10;
  --slower: #cc3326; --faster: #1871c9; --added: #94640a; --same: #8a93a1;
  --flame: 92% 76%;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #111419; --card: #1a1e26; --line: #2d333f; --text: #e5e8ee; --dim: #9aa4b4;
    --accent: #7fa4ff; --tint: #232f4b; --warning: #352b12;
    --slower: #ff7d70; --faster: #62b0ff; --added: #e6b44c;
    --flame: 62% 62%;
  }
}

* { box-sizing: border-box; }
[hidden], .cuts:empty { display: none !important; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 1px; }
html { scroll-padding-top: 72px; }
body {
  margin: 0; background: var(--page); color: var(--text);
  font: 13px/1.45 system-ui, sans-serif; font-variant-numeric: tabular-nums;
}
h1, h2, h3, p, dl, dd, ul, figure { margin: 0; }
h1 { font-size: 16px; }
h2, h3 { font-size: 14px; }
h1, .frame, .name, figcaption b, #frame-info b {
  overflow: hidden; text-overflow: ellipsis; white-space: nowrap;
}
dt, footer, .hint, .cuts, .same, .unknown, .removed { color: var(--dim); }
.slower { color: var(--slower); }
.faster { color: var(--faster); }
.added { color: var(--added); }
.cuts { margin-top: 8px; font-size: 12px; }
.tag {
  margin-left: 6px; padding: 0 5px; border: 1px solid var(--line); border-radius: 8px;
  color: var(--dim); font-size: 11px; font-weight: normal; white-space: nowrap;
}
button, input {
  padding: 3px 10px; border: 1px solid var(--line); border-radius: 6px;
  background: var(--card); color: inherit; font: inherit;
}
button:enabled { cursor: pointer; }
button:disabled { opacity: .45; }
button[aria-pressed=true] { border-color: var(--accent); background: var(--tint); }

header {
  position: sticky; top: 0; z-index: 3; display: flex; flex-wrap: wrap; align-items: center;
  gap: 6px 28px; padding: 9px 32px; border-bottom: 1px solid var(--line); background: var(--card);
}
.heading { display: flex; flex: 1 1 240px; align-items: baseline; gap: 12px; min-width: 0; }
.brand { color: var(--accent); font-size: 16px; font-weight: bold; }
#facts { display: flex; flex-wrap: wrap; gap: 0 24px; }
#facts dt { font-size: 11px; }
#facts dd { font-weight: bold; }
#search { width: 260px; padding: 6px 10px; background: var(--page); }
main { display: grid; grid-template-columns: minmax(0, 1fr); gap: 12px; padding: 12px 16px; }
section {
  padding: 12px 16px; border: 1px solid var(--line); border-radius: 8px; background: var(--card);
}
footer, #empty { padding: 0 16px; }
footer ul { padding: 0; list-style: none; }
footer, #warnings, #detail h3 { overflow-wrap: anywhere; }
.bar { display: flex; flex-wrap: wrap; align-items: center; gap: 4px 14px; margin-bottom: 8px; }
.end { margin-left: auto; }

#warnings { border-color: var(--warning-line); background: var(--warning); }
#warnings ul { max-height: 160px; overflow: auto; padding-left: 20px; }
summary { cursor: pointer; }

#flame { max-height: 56vh; overflow: hidden auto; user-select: none; }
#frames { position: relative; }
.frame {
  position: absolute; height: 21px; border-radius: 3px; box-shadow: inset -1px 0 var(--card);
  font-size: 12px; line-height: 21px; text-indent: 5px; cursor: pointer;
}
.frame.named { background: hsl(var(--hue) var(--flame)); color: #24170c; }
.frame.plain { background: var(--line); }
.frame.merged {
  background: repeating-linear-gradient(135deg, var(--line) 0 4px, var(--page) 4px 8px);
}
.frame.compared {
  background: color-mix(in srgb, var(--verdict) var(--strength), var(--card));
}
.frame.outer { opacity: .6; }
.frame.unmatched { opacity: .3; }
.frame.selected { outline: 1px solid var(--text); outline-offset: -1px; }
.frame:hover, #flame:focus-visible .cursor {
  outline: 2px solid var(--text); outline-offset: -2px; opacity: 1;
}
#frame-info {
  display: flex; gap: 14px; height: 19px; margin-top: 6px; overflow: hidden; white-space: nowrap;
}
#legend .pale { opacity: .2; }
#legend i {
  display: inline-block; width: 10px; height: 10px; margin: 0 4px 0 8px; border-radius: 2px;
  background: currentColor; opacity: .6;
}

#names { display: grid; grid-template-columns: minmax(0, 1fr) 360px; gap: 12px; }
#table-box { max-height: max(50vh, 420px); overflow: auto; scroll-padding-top: 30px; }
table { width: 100%; border-spacing: 0; }
th, td {
  padding: 3px 7px; border-bottom: 1px solid var(--line); text-align: right; white-space: nowrap;
}
th:first-child, td:first-child { text-align: left; }
thead th { position: sticky; top: 0; z-index: 1; background: var(--card); color: var(--dim); }
th button { padding: 2px 0; border: 0; background: none; }
th[aria-sort] { color: var(--accent); }
th[aria-sort=descending] button::after { content: " \2193"; }
th[aria-sort=ascending] button::after { content: " \2191"; }
#rows td:first-child { width: 100%; min-width: 170px; max-width: 0; }
#rows td:first-child div { display: flex; align-items: center; }
#rows tr { cursor: pointer; outline-offset: -2px; }
#rows tr:hover { background: var(--page); }
#rows tr[aria-current=true] { background: var(--tint); }
#rows svg { display: block; width: 64px; height: 16px; margin-left: auto; }
.share {
  min-width: 116px;
  background: linear-gradient(to right, var(--accent) var(--share), var(--line) 0)
      10px 50% / 52px 5px no-repeat;
}
#more { margin: 8px 2px; }
#detail h3 { max-height: 8em; overflow: auto; }
#detail svg { margin-top: 8px; }
#detail td, #detail th { padding: 1px 4px; font-weight: normal; }
#detail thead th { position: static; }
#detail table { margin-top: 6px; }

svg { display: block; }
svg text { fill: var(--dim); font-size: 11px; }
.bars { fill: var(--accent); opacity: .8; }
.base-bars { fill: var(--same); opacity: .5; }
.grid { stroke: var(--line); }
.marker { stroke: var(--text); stroke-dasharray: 2 3; }
.bin { fill: transparent; }
.bin:hover { fill: var(--text); opacity: .1; }
.curve { fill: none; stroke: var(--accent); stroke-width: 1.5; stroke-linejoin: round; }
.area { fill: var(--accent); opacity: .12; }
#counters {
  display: grid; grid-template-columns: repeat(auto-fit, minmax(min(400px, 100%), 1fr));
  gap: 16px 28px;
}
#counters > div { overflow: clip; overflow-clip-margin: 4px; min-width: 0; }
figcaption { display: flex; gap: 10px; white-space: nowrap; }
figcaption .hint { flex: 1 1 0; overflow: hidden; text-overflow: ellipsis; }

@media (max-width: 1100px) {
  #names { grid-template-columns: minmax(0, 1fr); }
  #detail svg { max-width: 420px; }
  header { position: static; }
}
)css";

}  // namespace cli::page
}  // namespace TRACELET_ABI
}  // namespace tracelet
