// The build puts zod's own code here, in one file: its hundred modules would be a sixth of a cold start.
export { z } from 'zod';
