// The background, before exposure.
uniform vec3 backdrop_color;
