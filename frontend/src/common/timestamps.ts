/** Format `seconds`, rounded down, as "4:07" or "1:04:07". */
export function formatTimestamp(seconds: number): string {
  const wholeSeconds = Math.floor(seconds);
  const wholeMinutes = Math.floor(wholeSeconds / 60);
  const formatField = (value: number) => String(value % 60).padStart(2, "0");
  return wholeSeconds < 3600
    ? `${wholeMinutes}:${formatField(wholeSeconds)}`
    : `${Math.floor(wholeMinutes / 60)}:${formatField(wholeMinutes)}:${formatField(wholeSeconds)}`;
}

/** Format `seconds`, rounded to centiseconds, as "4:07.25". */
export function formatPreciseTimestamp(seconds: number): string {
  const centiseconds = Math.round(seconds * 100);
  return `${formatTimestamp(centiseconds / 100)}.${String(centiseconds % 100).padStart(2, "0")}`;
}
