// What a bundler gets, through the export condition "module", which Node ignores. The real entry
// would fail its build on addons and optional packages, with errors that name no remedy.
import { insideBundle } from '../base/bundle.js';

export * from './any-name.cjs';

throw insideBundle();
