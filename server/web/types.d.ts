// For tsc alone. The API's types are the parts of schema/openapi.yaml that the dashboard reads.

declare const Chart: {
  new (canvas: HTMLCanvasElement, config: object): { canvas: unknown; resize(): void };
  platform: { disableCSSInjection: boolean };
  instances: Record<string, { canvas: HTMLCanvasElement; destroy(): void }>;
  defaults: Record<string, any>;
};

// The page

type Props = Record<string, any>;
type Shape = { tag: string; props: Props; children: Child[] };
type Child = Shape | string | number | boolean | null | undefined | Child[];
type Query = Record<string, string | number | boolean | null | undefined>;
type Place = { section: string; id: string; query: Record<string, string | undefined> };
type Values = Record<string, any>;
type Choice = string | [value: string, text: string];
type Point = { x: number; y: number };
type Axis = { title: string; log?: boolean; min?: number; max?: number };
type Series = { label: string; points: Point[]; kind?: "line" | "dots" | "guide" };

/** Some of a list, for a menu. */
type Found<Item> = { items: Item[]; isPartial: boolean };

interface View<Data> {
  load(): Promise<Data>;
  draw(data: Data): Child;
  /** Whether to poll quickly. */
  isBusy?(data: Data): boolean;
}

/** What a model's page knows. The dataset and the job are null once they have been deleted. */
type ModelPage = { model: Model; dataset: Dataset | null; job: Job | null; sample: SampleRow[] };
type Panel = (page: ModelPage) => View<any>;

interface Column<Row> {
  title: Child;
  cell(row: Row, index: number): Child;
  class?: string;
  sorted?: string | false;
}

// The API

type Figure = number | null | undefined;
type Label = string | number;
type Note = { code: string; message: string };
type Parameter = { name: string; kind: string; default: any; help: string } &
  Partial<Record<"choices" | "types" | "solvers" | "kernels", string[]>>;
type Failure = { code: string; detail: string; advice?: string; pointer?: string };
type Page<Item> = { items: Item[]; next_page_token: string | null; previous_page_token?: string | null };
type Session = { owner: string; role: string };
type Device = { id: string; name: string; simulated: boolean; precision?: string };
type Stored = { id: string; owner: string; name: string | null; created_at: string; bytes: number };
type SampleRow = { row: number; label: Label | null; values: Record<string, Label | null> };

interface TableColumn {
  name: string;
  type: string;
  role?: string;
  missing?: number;
  left_out?: string;
  usable_as?: string;
  unit?: string;
  category_count?: number;
  categories?: string[];
}

interface Table {
  label: string | null;
  group?: string;
  columns: TableColumn[];
  options: Record<string, string>;
}

interface Dataset extends Stored {
  format: string;
  sha256: string;
  from?: string;
  rows: number;
  features: number;
  labels: "none" | "number" | "text";
  classes?: { label: Label; rows: number }[] | null;
  table?: Table;
  warnings: Note[];
}

type Progress = { stage: string; gap?: Figure; iterations?: number; finished?: number; total?: number };

type Waiting = Note & { position?: number; idle?: { worker: string; device: string; reason: string }[] };

interface Job {
  id: string;
  owner: string;
  dataset_name: string | null;
  deleted: string[];
  state: string;
  spec: { dataset: string; type: string; name?: string; [parameter: string]: any };
  waiting: Waiting | null;
  progress: Progress | null;
  remaining_s: number | null;
  attempts: number;
  model: string | null;
  result: any;
  warnings: Note[];
  error: Failure | null;
  timing: Record<"queue_s" | "load_s" | "train_s" | "total_s", Figure>;
  device: Device | null;
  peak_memory_bytes: Figure;
  output_bytes: Figure;
  created_at: string;
  started_at: string | null;
  finished_at: string | null;
}

interface JobEvent {
  type: string;
  at: string;
  device?: string;
  saved_s?: number;
  progress?: Progress;
  error?: Failure;
}

interface Trial {
  settings: Values;
  state: string;
  score: number | null;
  estimate: number | null;
  scores: Figure[];
  seconds: number;
  error: Failure | null;
}

interface Metrics {
  rows: number;
  baseline: number;
  positive?: Label;
  classes?: { label: Label; rows: number; precision: Figure; recall: Figure; f1: Figure }[];
  [metric: string]: any;
}

interface SplitReport {
  by: "random" | "group" | "time";
  group?: string;
  groups?: number;
  inferred?: boolean;
  time?: string;
  from?: string | number;
  duplicates?: number;
}

interface Mistake { row: number; id?: string; actual: Label; predicted: Label }

/** A report, or a score in a job's result. An older release stored only the metrics of a report. */
interface Scored {
  metrics?: Metrics;
  metric?: string;
  positive?: Label;
  score?: Figure;
  baseline?: Figure;
  interval?: number[];
  optimism?: Figure;
}

interface ModelReport extends Scored {
  source: "test_dataset" | "holdout" | "cross_validation" | "training";
  tuned_on_these_rows?: boolean;
  metrics: Metrics;
  split?: SplitReport;
  latest?: { time: string; from: string | number; rows: number; metric: string; score: Figure };
  mistakes?: Mistake[];
  importance?: { name: string; drop: Figure; spread: Figure }[];
  confusion?: { labels: Label[]; counts: number[][] };
  roc?: { false_positive_rate: number; true_positive_rate: number }[];
  precision_recall?: { recall: number; precision: number; threshold: number }[];
  calibration?: { predicted: number; observed: number; rows: number }[];
  residuals?: { points: { actual: number; predicted: number }[] };
}

interface AliasMove {
  model: string;
  cause: "set" | "promotion" | "rollback";
  at: string;
  deleted: boolean;
}

interface Alias {
  id: string;
  name: string;
  model: string;
  previous: string | null;
  history: AliasMove[];
  moved_at: string;
}

interface Promotion {
  alias: string;
  promoted: boolean;
  message: string;
  metric: string;
  rows: number;
  score: Figure;
  baseline: Figure;
  previous: { model: string; score: Figure } | null;
}

interface Model extends Stored {
  deleted: string[];
  aliases?: string[];
  weights?: boolean;
  settings?: Values;
  positive?: Label;
  threshold?: number;
  job: string | null;
  dataset: string | null;
  timing: Job["timing"] | null;
  device: Device | null;
  type: string;
  kernel?: string;
  gamma?: number;
  degree?: number;
  coef0?: number;
  scale?: string;
  probability?: boolean;
  features: number;
  base?: number;
  support_vectors: number;
  classes?: { label: Label }[];
  table?: Table;
  report?: ModelReport;
}

interface ClassWords {
  label?: Label;
  direction?: "up" | "down";
  words: { column: string; word: string; weight: number }[];
}

interface Prediction {
  predictions: Label[];
  threshold?: number;
  metrics?: Metrics;
  probabilities?: Record<string, number>[];
  warnings?: Note[];
}

interface PoolWorker {
  id: string;
  state: string;
  host: string;
  pid: number;
  local: boolean;
  job: string | null;
  busy_s: number;
  connected_s: number;
  error?: Failure | null;
  device: Device & { backend: string; memory_bytes: number; threads: number; float64: boolean };
}

interface ColumnProfile {
  name: string;
  type?: string;
  missing: number;
  distinct: number;
  min?: Figure;
  max?: Figure;
  mean?: Figure;
  quantiles?: Record<string, Figure>;
  histogram?: { edges: number[]; counts: number[] } | null;
  categories?: { value: string; count: number }[];
  spearman?: Figure;
  separation?: Figure;
}

interface Profile {
  columns: ColumnProfile[];
  unlisted: number;
  label: ColumnProfile | null;
  correlation: {
    strongest: { columns: string[]; pearson: Figure; spearman: Figure }[];
    matrix: { columns: string[]; pearson: Figure[][]; spearman: Figure[][] } | null;
  };
}

interface Clustering {
  objective: number;
  iterations: number;
  converged: boolean;
  rows: number;
  sizes: number[];
  costs: number[];
  centres?: Record<string, number>[];
  unscaled_centres?: Record<string, number>[];
}

interface GraphMeasures {
  degree_histogram: { degree: number; vertices: number }[];
  distance_histogram: number[];
  [measure: string]: any;
}
