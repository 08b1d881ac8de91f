import { defineConfig } from 'vitest/config';
import { globalSetup, patience } from '../vitest.config.js';

export default defineConfig({
  test: { ...patience, globalSetup, include: ['interop/frameworks/frameworks.slow.js'], reporters: 'verbose' },
});
