const SYSTEMS = ["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64", "win32-arm64", "win32-x64"];

/** The path of the binary for this system. It throws if that is not installed. */
export function binaryPath(): string {
  const system = `${process.platform}-${process.arch}`;
  // Windows on Arm runs x86-64 programs.
  const name = `@toolvouch/${system === "win32-arm64" ? "win32-x64" : system}`;
  try {
    return require.resolve(`${name}/${process.platform === "win32" ? "toolvouch.exe" : "toolvouch"}`);
  } catch {
    throw new Error(
      SYSTEMS.includes(system)
        ? `The package ${name}, which has the binary, is not installed\n` +
            "  fix: Install toolvouch again on this system, without `--omit=optional`. On Linux it needs glibc, which Alpine lacks."
        : `There is no prebuilt toolvouch for ${system}\n  fix: Build it from source with \`cargo install\`.`,
    );
  }
}
