/** An action whose code is loaded only when its command runs, so that every other command starts fast. */
export function lazily<Arguments extends unknown[]>(
  load: () => Promise<(...args: Arguments) => Promise<void> | void>,
): (...args: Arguments) => Promise<void> {
  return async (...args) => (await load())(...args);
}
