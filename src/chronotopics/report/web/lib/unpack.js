// The reverse of report/packing.py.
const TYPES = { float32: Float32Array, uint16: Uint16Array };

function fromBase64(text) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(text);
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return bytes;
}

/** An array with `row(i)`, which counts over all of its axes but the last. */
async function unpackArray({ packed, shape, data }) {
  const inflated = new Response(fromBase64(data)).body.pipeThrough(new DecompressionStream("deflate"));
  const planes = new Uint8Array(await new Response(inflated).arrayBuffer());
  const size = TYPES[packed].BYTES_PER_ELEMENT;
  const count = planes.length / size;
  const bytes = new Uint8Array(planes.length);
  for (let plane = 0; plane < size; plane++) {
    for (let i = 0; i < count; i++) bytes[i * size + plane] = planes[plane * count + i];
  }
  const values = new TYPES[packed](bytes.buffer);
  const width = shape.at(-1);
  return { shape, values, row: (i) => values.subarray(i * width, (i + 1) * width) };
}

/** Replace every packed array among nested objects. Lists are not searched. */
export async function unpack(value) {
  if (value === null || typeof value !== "object" || Array.isArray(value)) return value;
  if (value.packed) return unpackArray(value);
  const entries = Object.entries(value).map(async ([key, item]) => [key, await unpack(item)]);
  return Object.fromEntries(await Promise.all(entries));
}

/** One row of `pack_paths`: a probability at each knot. */
export function unpackPath({ codes, step, least }, row) {
  let level = 0;
  return Float64Array.from(codes.row(row), (code) => {
    level += (code >> 1) ^ -(code & 1);
    return level ? least * Math.exp(level * step) : 0;
  });
}
