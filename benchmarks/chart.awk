# Draws the README's chart, as SVG, from the Markdown table of `tools/bench spans`.
#
# The chart brings its own background, so it reads the same on a light page and a dark one.

BEGIN {
  FS = " *[|] *"
  case_count = split("empty|integers|name", cases, "|")
  split("Empty span|Two integer arguments|16-byte run-time name", case_titles, "|")
  tracer_count = split("|tracy_|naive_|lttng_", prefixes, "|")
  split("tracelet|Tracy *|mutex and vector|LTTng-UST", tracers, "|")
  width = 720; left = 150; longest = 495; pitch = 22
  ink = "#1f2328"; faint = "#59636e"; ours = "#0969da"; theirs = "#9aa5b1"
}

/^### / { in_table = /Spans in a tight loop/ }
in_table && $2 ~ /^`/ && $4 + 0 > 0 {
  id = $2; gsub(/`/, "", id)
  floors[id] = $4 + 0
}

function text(x, y, fill, style, words) {
  return sprintf("<text x=\"%.1f\" y=\"%d\" fill=\"%s\" %s>%s</text>\n", x, y, fill, style, words)
}

function bar(top, tracer, value,    size, weight) {
  size = value * scale
  weight = tracer == 1 ? "font-weight=\"600\"" : ""
  return text(left - 10, top + 13, ink, weight " text-anchor=\"end\"", tracers[tracer]) \
    sprintf("<rect x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"17\" rx=\"2\" fill=\"%s\"/>\n",
            left, top, size, tracer == 1 ? ours : theirs) \
    text(left + (size > scale ? size : scale) + 6, top + 13, ink, weight, sprintf("%.2f×", value))
}

function floor_line(top, bottom) {
  return sprintf("<path d=\"M%.1f %dV%d\" stroke=\"%s\" stroke-dasharray=\"3 2\"/>\n",
                 left + scale, top, bottom, ink)
}

END {
  for (c = 1; c <= case_count; ++c) {
    if (!(cases[c] in floors)) exit 1
    for (t = 1; t <= tracer_count; ++t) {
      if ((id = prefixes[t] cases[c]) in floors && floors[id] > most) most = floors[id]
    }
  }
  scale = longest / most

  body = text(20, 32, ink, "font-size=\"17\" font-weight=\"600\"", "CPU time of one span") \
    text(20, 52, faint, "", "As a multiple of two bare clock reads, the dashed line. Shorter is better.")
  y = 60
  for (c = 1; c <= case_count; ++c) {
    body = body text(20, y + 24, ink, "font-size=\"14\" font-weight=\"600\"", case_titles[c])
    first = y += 34
    for (t = 1; t <= tracer_count; ++t) {
      if (!((id = prefixes[t] cases[c]) in floors)) continue
      body = body bar(y, t, floors[id])
      y += pitch
    }
    body = body floor_line(first - 3, y - 2)
  }
  if ("tracy_empty" in floors) {
    body = body text(20, y += 22, faint, "font-size=\"12\"", "* With no capture attached, and as a " \
                     "shared library, which is slower than Tracy linked statically.")
  }

  height = y + 16
  printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\"",
         width, height, width, height
  print " font-family=\"system-ui, Helvetica, Arial, sans-serif\" font-size=\"13\" role=\"img\">"
  print "<title>CPU time of one span in tracelet and other tracers</title>"
  printf "<rect x=\".5\" y=\".5\" width=\"%d\" height=\"%d\" rx=\"8\" fill=\"#f6f8fa\" stroke=\"#d1d9e0\"/>\n",
         width - 1, height - 1
  print body "</svg>"
}
