// The benchmark's baseline for a step: one attractor and leapfrog, on one array for each number.

layout(local_size_x = 256) in;
layout(std430, binding = 0) restrict buffer X { float x[]; };
layout(std430, binding = 1) restrict buffer Y { float y[]; };
layout(std430, binding = 2) restrict buffer Z { float z[]; };
layout(std430, binding = 3) restrict buffer Vx { float vx[]; };
layout(std430, binding = 4) restrict buffer Vy { float vy[]; };
layout(std430, binding = 5) restrict buffer Vz { float vz[]; };

uniform int count;
uniform float dt;
uniform float strength;
uniform float softening;

void main() {
    for (uint i = gl_GlobalInvocationID.x; i < uint(count); i += gl_NumWorkGroups.x * gl_WorkGroupSize.x) {
        vec3 position = vec3(x[i], y[i], z[i]), velocity = vec3(vx[i], vy[i], vz[i]);
        vec3 middle = position + velocity * (0.5 * dt);
        float inverse = inversesqrt(dot(middle, middle) + softening * softening);
        vec3 acceleration = -middle * (strength * inverse * inverse * inverse);
        position += (velocity + acceleration * (0.5 * dt)) * dt;
        velocity += acceleration * dt;
        x[i] = position.x, y[i] = position.y, z[i] = position.z;
        vx[i] = velocity.x, vy[i] = velocity.y, vz[i] = velocity.z;
    }
}
