// What platforms and devices claim to be.
#include "layer.h"

// Only PoCL is shown, so that tests see the same device on a computer with a GPU.
static cl_int get_platforms(cl_uint room, cl_platform_id *out, cl_uint *count_out) {
    cl_platform_id all[32];
    cl_uint count = 0;
    driver.clGetPlatformIDs(32, all, &count);
    for (cl_uint i = 0; i < count && i < 32; i++) {
        char name[256] = "";
        driver.clGetPlatformInfo(all[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
        if (strcmp(name, "Portable Computing Language") != 0) continue;
        if (out && room > 0) *out = all[i];
        if (count_out) *count_out = 1;
        return CL_SUCCESS;
    }
    return CL_PLATFORM_NOT_FOUND_KHR;
}

static cl_int get_platform_info(cl_platform_id platform, cl_platform_info name, size_t room,
                                void *out, size_t *size_out) {
    static const char other[] = "Another driver";
    if (name == CL_PLATFORM_NAME && fault("OTHER_DRIVER"))
        return answer(other, sizeof other, room, out, size_out);
    static const char nvidia[] = "NVIDIA CUDA";
    if (name == CL_PLATFORM_NAME && fault("CONTEXTS_END_LATE"))
        return answer(nvidia, sizeof nvidia, room, out, size_out);
    return driver.clGetPlatformInfo(platform, name, room, out, size_out);
}

static cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room,
                          cl_device_id *out, cl_uint *count_out) {
    if (fault("GPU") && (type & CL_DEVICE_TYPE_GPU)) type = CL_DEVICE_TYPE_ALL;
    return driver.clGetDeviceIDs(platform, type, room, out, count_out);
}

static cl_int get_extensions(cl_device_id device, size_t room, void *out, size_t *size_out) {
    char real[8192], shown[sizeof real + 32] = "cl_khr_gl_sharing", *rest;
    cl_int status = driver.clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof real, real, NULL);
    if (status) return status;
    for (char *name = strtok_r(real, " ", &rest); name; name = strtok_r(NULL, " ", &rest)) {
        if (fault("NO_64_BIT_ATOMICS") && strstr(name, "cl_khr_int64_")) continue;
        strcat(strcat(shown, " "), name);
    }
    return answer(shown, strlen(shown) + 1, room, out, size_out);
}

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t room, void *out,
                              size_t *size_out) {
    cl_ulong memory = fault("GLOBAL_MEMORY"), allocation = fault("MAX_ALLOCATION");
    if (!allocation) allocation = memory;
    cl_device_type gpu = CL_DEVICE_TYPE_GPU;
    cl_bool no = CL_FALSE;
    if (name == CL_DEVICE_EXTENSIONS) return get_extensions(device, room, out, size_out);
    if (name == CL_DEVICE_GLOBAL_MEM_SIZE && memory)
        return answer(&memory, sizeof memory, room, out, size_out);
    if (name == CL_DEVICE_MAX_MEM_ALLOC_SIZE && allocation)
        return answer(&allocation, sizeof allocation, room, out, size_out);
    if (name == CL_DEVICE_TYPE && fault("GPU")) return answer(&gpu, sizeof gpu, room, out, size_out);
    if (name == CL_DEVICE_HOST_UNIFIED_MEMORY && fault("GPU"))
        return answer(&no, sizeof no, room, out, size_out);
    return driver.clGetDeviceInfo(device, name, room, out, size_out);
}

void install_devices(cl_icd_dispatch *layer) {
    layer->clGetPlatformIDs = get_platforms;
    layer->clGetPlatformInfo = get_platform_info;
    layer->clGetDeviceIDs = get_devices;
    layer->clGetDeviceInfo = get_device_info;
}
