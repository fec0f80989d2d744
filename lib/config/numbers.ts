/** Whether a JSON or YAML number is still the same number as a double. YANG's 64-bit types often are not. */
export function survivesDouble(written: string): boolean {
  const number = Number(written);
  if (!(Math.abs(number) <= Number.MAX_SAFE_INTEGER)) return false;
  return /^0[xo]/.test(written) || significantDigits(written) === significantDigits(String(number));
}

function significantDigits(written: string): string {
  const digits = written.replace(/e.*|\D/gi, "");
  return /[1-9](?:\d*[1-9])?/.exec(digits)?.[0] ?? "";
}
