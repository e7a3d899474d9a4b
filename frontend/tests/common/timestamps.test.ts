import { expect, test } from "vitest";
import { formatPreciseTimestamp, formatTimestamp } from "../../src/common/timestamps";

test("a timestamp is rounded down, and has hours only where needed", () => {
  expect([59.9, 3600].map(formatTimestamp)).toEqual(["0:59", "1:00:00"]);
});

test("a precise timestamp is rounded to centiseconds", () => {
  expect([247.254, 59.999].map(formatPreciseTimestamp)).toEqual(["4:07.25", "1:00.00"]);
});
