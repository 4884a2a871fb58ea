// The data that src/analysis/export/report/ writes. Times are in nanoseconds.

/** The first `items` of `count`. */
interface List<Item> { count: number; items: Item[]; }

/** Texts, of which every second is a name. */
type Sentence = string[];

interface Note { file: string; text: string; }

interface OpenStack {
  file: string; async: boolean; thread_count: number; depth: number; threads: string[];
  frames: [name: string, least: number, most: number][];
}

/** A row of `tracelet summary`, with a histogram. */
interface Side {
  calls: number; total: number; self: number; self_percent: number | null; min: number;
  mean: number; p50: number; p90: number; p99: number; max: number; too_short: boolean;
  bins: number[];
}

/** A row of `tracelet diff`. */
interface Change {
  verdict: 'same' | 'slower' | 'faster' | 'unknown' | 'added' | 'removed';
  stands_out: boolean; reason: string | null; cost: number; self_change: number;
  change_percent: number | null; low_percent: number | null; high_percent: number | null;
}

interface NameRow {
  name: number; place: number; scale: [number, number];
  /** The files and lines that its spans come from. */
  sites: List<string>;
  now: Side | null; base: Side | null; change: Change | null;
  /** The most calls and the largest excess in any one run. */
  spread: {calls: number, excess: number} | null;
}

/** A row of `tracelet slowest`. */
interface SlowCall {
  name: string; took: number; excess: number; where: string; cause: string; elsewhere: string;
  path: string; evidence: string; thread: string; args: string; command: string; advice: string;
  site: string; where_site: string; at: string; row: string; place: number; stands_out: boolean;
  /** Its timeline, and its place among that one's `moments`. */
  run: number; number: number;
}

interface Tail {
  file: string; name: string; heading: string; calls: number; typical: number;
  rows: List<{where: string, cause: string, calls: number, excess: number}>;
}

type GpuRow = Record<string, string | number | null>;

interface Figures {
  files: List<string>; base_files: List<string>; options: string; has_text_arguments: boolean;
  warnings: List<Note>; remarks: List<Note>; open: List<OpenStack> & {spans: number};
  findings: Record<'changes' | 'time' | 'gpu', Sentence[]>;
  tails: Tail[]; calls: SlowCall[]; gpu: Record<'time' | 'idle' | 'operators', List<GpuRow>>;
  duration: number; wholes: number[]; spans: number; name_count: number;
  left_out: Record<'rows' | 'sets' | 'narrow_frames' | 'deep_frames' | 'below_level', number>;
  rows: NameRow[];
  frames: [name: number, parent: number, place: number, calls: number, width: number,
           merged: number, sampled: number][];
  sets: [name: number, parent: number, place: number, time: number][];
  names: string[]; has_all_names: boolean;
}

/** Some or all of a span's time. */
type Place = [row: number, start: number, end: number, kind: number];

interface Moment {
  call: Place | null; guilty: Place | null; holders: [track: number, start: number, end: number][];
}

interface SpanDetails {
  /** The number of a key's text, and its value, in turns. */
  args?: (number | string)[];
  launch?: Place | null;
  parts?: (Place | null)[];
  path?: [place: Place | null, text: number][] | null;
}

interface Counter {
  name: string; samples: number; min: number; mean: number; max: number; process: string;
  unit: string;
  /** The time since the sample before, and the value, in turns. */
  points: number[];
}

/** Its times count from the trace's first event. */
interface TimelineData {
  from: number; to: number; command: string;
  coarse: [from: number, to: number, grain: number][];
  tracks: {name: string, place: number, rows: number}[];
  /** For each span: the gap before it, its duration, its kind, and the time that is not its own.
   * Merged spans have their negated count for the last, and then their time. */
  rows: number[][];
  kinds: [name: number, row: number, place: number, unfinished: number][];
  texts: string[]; counters: Counter[]; moments: Moment[];
  details: [row: number, item: number, details: SpanDetails][];
  spans_left_out: number; counters_left_out: number; details_left_out: number;
}

interface PageData {
  figures: Figures;
  timelines: {run: number, file: string, data: TimelineData | null}[];
}
