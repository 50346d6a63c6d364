// Rings on a pond, lifted by the waves of three wandering sources. One work-item for each vertex.

// A circular wave that fades as it spreads.
float wave(float2 at, float2 source, float time) {
    float r = distance(at, source);
    return cos(19.0f * r - 3.0f * time) / (1.0f + 9.0f * r * r);
}

kernel void ripple(global Vertex *vertices, float time) {
    size_t point = get_global_id(0), ring = get_global_id(1);
    float angle = 2.0f * M_PI_F * point / get_global_size(0);
    float radius = (ring + 1.0f) / get_global_size(1);
    float2 at = 1.15f * radius * (float2)(cos(angle), sin(angle));

    float height = 0.0f;
    for (int source = 0; source < 3; source++) {
        float bearing = 0.2f * time + source * 2.0f * M_PI_F / 3.0f;
        height += wave(at, 0.42f * (float2)(cos(bearing), sin(bearing)), time + source);
    }

    // Troughs are deep blue and crests glow orange. The rim fades out.
    float3 color = mix((float3)(0.03f, 0.14f, 0.5f), (float3)(0.55f, 0.12f, 0.42f), smoothstep(-0.35f, 0.3f, height));
    color = mix(color, (float3)(1.0f, 0.6f, 0.15f), smoothstep(0.15f, 0.85f, height));
    global Vertex *vertex = vertices + ring * get_global_size(0) + point;
    vertex->position = (float3)(at.x, 0.075f * height, at.y);
    vertex->color = 0.8f * color * (1.0f - smoothstep(0.7f, 1.0f, radius));
}
