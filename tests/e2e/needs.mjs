// What a test does when a tool that it needs is missing.

// The options of such a test. `missing` is false, or says what is missing.
export function skipIf(missing) {
  if (missing && process.env.SKILLBAKE_NO_SKIPS === "1") throw new Error(`${missing}, and SKILLBAKE_NO_SKIPS is set`);
  return { skip: missing };
}
