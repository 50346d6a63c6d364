// A flower that turns as it ages.
vec4 fragment(Fragment f) {
    vec2 point = 2.0 * f.uv - 1.0;
    float reach = 0.7 + 0.25 * cos(f.petals * (atan(point.y, point.x) + f.age + f.random));
    float out_of = length(point) / reach;
    return vec4(mix(f.color.rgb, f.rim.rgb, out_of * out_of * out_of), 1.0 - smoothstep(0.9, 1.0, out_of));
}
