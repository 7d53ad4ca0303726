// What the package uses of Node, in a way that no bundler follows.

interface Modules {
  'node:module': { createRequire(from: string): (path: string) => unknown };
  'node:fs/promises': { readFile(file: URL): Promise<Uint8Array> };
}

/** Nothing in a browser, or before Node 20.16. */
export function builtIn<Name extends keyof Modules>(name: Name): Modules[Name] | undefined {
  const { process } = globalThis as { process?: { getBuiltinModule?(name: Name): Modules[Name] } };
  return process?.getBuiltinModule?.(name);
}
