// What the page reads of the stored formats; src/stored/ is the authority.
// An optional field is absent when empty. A null is a figure that is not known.

/** A keyword of the resource table, such as "CMEM". */
type Resource = string;
interface ResourceRow {
  noun: string;
  unit: string;
  atLeast: boolean;
  perKernel: boolean;
  isBank: boolean;
  field: string;
}
type Figure = number | "unbounded" | null;
type Verdict = "pass" | "warn" | "fail";
type Severity = "warning" | "error";

interface Origin {
  source: string;
  object: string;
  library?: string;
  toolkit?: boolean;
}

interface BankSymbol extends Origin {
  name: string;
  mangled: string;
  bytes: number;
  offset: number | null;
  declared_at: string | null;
  read_by: string[] | null;
  linkage: string;
  dead?: boolean;
  included_at?: string;
  included_header?: string;
}

interface Quote {
  text: string;
}

interface Note {
  at: string | null;
  text: string;
  quote?: Quote;
  topic?: "fix" | "cause";
}

interface Bank {
  used: number | null;
  padding: number;
  unattributed: number;
  compacted?: boolean;
  symbols: BankSymbol[];
  advice?: (Note & { subject: string })[];
}

interface Share {
  name: string;
  amount: number | null;
  loads?: number;
  function?: string;
  source?: string;
  declared_at?: string;
  call?: "indirect" | "virtual";
}

interface Occupancy {
  threads: number;
  dynamic_shared?: number;
  blocks: number;
  percent: number;
  ceiling: number;
  limited_by: string;
  next_percent?: number;
  shed_registers?: number;
  shed_shared?: number;
}

interface WhereRow {
  amount: number;
  before?: number;
  kind?: string;
  role?: number;
  at: string[];
  what?: string;
  functions?: string[];
  inside?: string;
  held_across?: string;
  held_at?: string;
  text?: string;
  variable?: string;
  extents?: string;
  declared_at?: string;
  inlined?: string;
  unrolled?: boolean;
}

interface Price {
  registers: number | null;
  spill_stores: number | null;
  stack: number | null;
  max_threads_per_block: number | null;
  occupancy: number | null;
  code?: number;
  shared?: number;
}

interface Fix extends Price {
  change: string;
  kind: string;
  before?: Price;
  patch?: string;
  effect?: "same" | "assumes" | "changes-results";
  conditions?: string[];
  trade?: boolean;
  constant?: number;
  estimated?: boolean;
  breaks?: string[];
  judged_alone?: boolean;
}

interface LineActivity {
  at: string;
  live?: number;
  indent?: number;
  registers?: number;
  spill_stores?: number;
  stack?: number;
  constants?: string[];
  memory?: { space: string; loads?: number; stores?: number; atomics?: number }[];
  double_precision?: number;
  text?: string;
}

interface Launch {
  function: string;
  block: (number | null)[];
  dynamic_shared: number | null;
  occupancy: number | null;
  resident_blocks: number | null;
  cooperative?: boolean;
  fault?: string;
}

interface Kernel extends Origin {
  name: string;
  mangled: string;
  signature: string;
  declared_at: string | null;
  registers: number | null;
  shared: number | null;
  stack: number | null;
  stack_state: "exact" | "unbounded" | "not measured" | "may be low";
  spill_stores: number | null;
  spill_loads: number | null;
  spill_stores_at_most?: number;
  params: number | null;
  literals: number | null;
  code?: number;
  max_threads_per_block: number | null;
  block_limited_by?: string;
  occupancy: Occupancy | null;
  register_cap?: number;
  launch_bound?: number;
  required_threads?: number;
  uses_alloca?: boolean;
  launches?: Launch[];
  launch_errors?: number;
  argument_sizes?: number[];
  register_chain?: Share[];
  stack_path?: Share[];
  shared_variables?: Share[];
  spill_functions?: Share[];
  literal_functions?: Share[];
  perf_warnings?: { text: string; function: string | null }[];
  trace?: { registers: WhereRow[]; spills: WhereRow[]; stack: WhereRow[]; lines: LineActivity[] };
}

interface Unit extends Origin {
  constant: number | null;
  global: number | null;
  kernels: number | null;
  max_registers: number | null;
  max_frame: number | null;
}

interface Gauge {
  resource: Resource;
  used: number | null;
  unbounded?: boolean;
  limit: number | null;
  hardware_limit: number | null;
  kernel?: string | null;
}

interface OccupancyCurve {
  threads: number;
  steps: { registers: number; percent: number }[];
}

interface Module {
  id: string;
  part: string;
  arch: string;
  kind: "rdc" | "lto" | "whole-program" | "unlinked";
  code: "machine" | "ptx" | "lto" | "tile";
  modelled: boolean;
  gauges?: Gauge[];
  constant: Bank;
  global: Bank;
  kernels: Kernel[];
  units: Unit[];
  occupancy_curves?: OccupancyCurve[];
}

interface Violation extends Gauge {
  module: string | null;
  arch: string | null;
  mangled: string | null;
  severity: Severity;
  toolchain_limit?: number;
  where?: WhereRow[];
  fixes?: Fix[];
  authority: "budget" | "toolchain" | "baseline";
  breach: "over" | "near" | "unbounded" | "not measured" | "may be low" | "new";
}

interface Finding {
  severity: Severity;
  at: string | null;
  quote?: Quote;
  rule?: string;
  resource: Resource | null;
  archs: string[];
  module: string | null;
  mangled: string | null;
  headline: string;
  summary: string;
  columns: { title: string; kind: "text" | "number" | "location" | "name" }[];
  rows: string[][];
  notes: Note[];
}

interface FigureChange {
  resource: Resource;
  before: Figure;
  after: Figure;
}

interface SymbolChange {
  name: string;
  resource: Resource;
  change: string;
  copies_before: number;
  copies_after: number;
  bytes_before: number;
  bytes_after: number;
  new_sources: string[];
}

interface ModuleChange {
  was?: string;
  module: string;
  part: string;
  arch: string;
  change: string;
  figures: FigureChange[];
  symbols: SymbolChange[];
}

interface KernelChange {
  name: string;
  was?: string;
  signature: string;
  source: string;
  module: string;
  mangled: string;
  arch: string;
  change: string;
  figures: FigureChange[];
}

interface Diff {
  before: string;
  after: string;
  toolkit_before: string;
  toolkit_after: string;
  modules: ModuleChange[];
  kernels: KernelChange[];
  size?: SizeDiff;
}

interface Target {
  target: string;
  config: string | null;
}

interface TargetReport extends Target {
  verdict: Verdict;
  complete: boolean;
  declared_at: string | null;
  toolkit: string;
  violations: Violation[];
  gaps: { what: string; reason: string }[];
  warnings: Note[];
  findings: Finding[];
  history: Diff | null;
  size?: DeviceSize;
  gauges?: Gauge[];
  modules: Module[];
}

interface PageData {
  reports: TargetReport[];
  pending: (Target & { reason: string })[];
  diff: Diff | null;
  resources: Record<Resource, ResourceRow>;
  short_names: [whole: string, short: string][];
}
