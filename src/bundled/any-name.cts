// A bundler cannot list a CommonJS module's exports, so it lets a program import any name from one.
Object.assign(module.exports, {});
