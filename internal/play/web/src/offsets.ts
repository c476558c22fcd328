/** The compiler counts bytes, and the editor UTF-16 units. */
export function unitsBefore(text: string, offset = 0): number {
  const bytes = new TextEncoder().encode(text).subarray(0, offset);
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes).length;
}
