// The kinds of primitive on a game's canvas.

// a, b and c are in clip space.
const int TRIANGLE = 0;
// a to d are in clip space, and detail holds two corners of the image's region.
const int SPRITE = 1;
// From b to c, each in pixels with its depth and its half width. a and d are the points before and
// after, where detail.x and detail.y are 1. detail.w is the radius of a ring, or 0.
const int STROKE = 2;
// The same, along a polygon's edge. detail.z is 1 if the inside is on the left, and else -1.
const int FRINGE = 3;
