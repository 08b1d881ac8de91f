import { defineConfig } from 'vitest/config';
import { globalSetup, patience } from '../vitest.config.js';

export default defineConfig({
  test: { ...patience, globalSetup, include: ['interop/secure/secure.slow.js'], reporters: 'verbose' },
});
