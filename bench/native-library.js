// Without its native library, a NodeManager starts `chmod` some 25 times for each container.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { installJars } from '../interop/peers/install.js';

const PLATFORMS = {
  'linux x64': 'Linux-amd64',
  'linux arm64': 'Linux-aarch64',
  'darwin x64': 'Mac_OS_X-x86_64',
  'darwin arm64': 'Mac_OS_X-aarch64',
};

/** Gives the directory for `java.library.path`. */
export async function installNativeLibrary() {
  const pom = fileURLToPath(new URL('hadoop/pom.xml', import.meta.url));
  const cwd = await installJars('native', pom, ['-DexcludeTransitive', '-Dmdep.stripVersion']);
  execFileSync('jar', ['xf', 'hadoop-apache.jar', 'nativelib'], { cwd });
  return join(cwd, 'nativelib', PLATFORMS[`${process.platform} ${process.arch}`]);
}
