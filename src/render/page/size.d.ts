// The size of device code, as schemas/size.schema.json describes it.

interface Bytes {
  stored: number;
  unpacked: number;
  estimated?: boolean;
}

interface SizeRow extends Bytes {
  name: string;
  library?: string;
}

interface Copies {
  name: string;
  files: string[];
  saves: Bytes;
}

interface Saving {
  saves: number | null;
  basis: string;
  change: string;
  cost: string;
}

interface DeviceSize extends Bytes {
  file_bytes: number;
  by_arch: SizeRow[];
  by_file: SizeRow[];
  by_library: SizeRow[];
  by_kernel: SizeRow[];
  by_kind: SizeRow[];
  copies: Copies[];
  savings: Saving[];
  symbols: (Bytes & { name: string; signature?: string; mangled?: string; row: number })[];
  cells: (Bytes & { arch: number; file: number; symbol: number })[];
}

interface SizeDiff {
  before: number;
  after: number;
  since_last_pass?: boolean;
  rows: { by: string; name: string; before: number | null; after: number | null }[];
}
