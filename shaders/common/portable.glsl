// Shading is written once. A kernel may include any file of shaders/, which is then translated to OpenCL C;
// see src/compile/variant/glsl.rs. What stands under `#ifndef IN_KERNEL` is for OpenGL alone.
//
// These are the two things that the languages have no common spelling for.

#ifndef IN_KERNEL
// A product with a matrix.
#define times(a, b) ((a) * (b))
// Each component of `b` where a comparison holds, and otherwise that of `a`.
#define select mix
#endif
