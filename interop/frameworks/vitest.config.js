import { defineConfig } from 'vitest/config';
import interop from '../vitest.config.js';

export default defineConfig({
  test: { ...interop.test, include: ['interop/frameworks/frameworks.slow.js'], reporters: 'verbose' },
});
