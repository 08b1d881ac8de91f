import { cp } from 'node:fs/promises';

await cp('src/client/filesystems/FileSystemReader.java', 'dist/client/filesystems/FileSystemReader.java');
