/**
 * Runs `read` while the tab is visible, and returns the function that stops it. A hidden tab closes its streams,
 * because a browser allows only six connections to a server for all of its tabs.
 */
export function whileVisible(read: (signal: AbortSignal) => Promise<void>) {
  let controller = new AbortController();
  const restart = () => {
    controller.abort();
    controller = new AbortController();
    if (!document.hidden) void read(controller.signal);
  };
  document.addEventListener("visibilitychange", restart);
  restart();
  return () => {
    document.removeEventListener("visibilitychange", restart);
    controller.abort();
  };
}
