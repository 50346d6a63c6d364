// cl_khr_gl_sharing, by copying at each acquire and release.
#include "opengl.h"
#include <GL/glcorearb.h>

typedef struct Share {
    GlObject object;
    GlContext gl;
    cl_context context;
    cl_mem_flags flags;
    bool acquired;
    int acquires;
} Share;

cl_int read_gl_properties(const cl_context_properties *properties, GlContext *gl) {
    *gl = (GlContext){0};
    for (; properties && *properties; properties += 2) {
        if (*properties == CL_GL_CONTEXT_KHR) gl->context = (void *)properties[1];
        if (*properties == CL_GLX_DISPLAY_KHR || *properties == CL_EGL_DISPLAY_KHR) {
            gl->display = (void *)properties[1];
            gl->is_egl = *properties == CL_EGL_DISPLAY_KHR;
        }
    }
    if (gl->context && (!gl->display || !gl_is_current(*gl)))
        return violation(CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR,
                         "the properties do not name the current OpenGL context and its display");
    return CL_SUCCESS;
}

static cl_int get_gl_context_info(const cl_context_properties *properties, cl_gl_context_info name,
                                  size_t room, void *out, size_t *size_out) {
    GlContext gl;
    cl_int status = read_gl_properties(properties, &gl);
    if (status || !gl.context) return CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR;
    if (name != CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR && name != CL_DEVICES_FOR_GL_CONTEXT_KHR)
        return CL_INVALID_VALUE;
    while (*properties && *properties != CL_CONTEXT_PLATFORM) properties += 2;
    if (!*properties) return CL_INVALID_PLATFORM;
    cl_device_id device;
    status = driver.clGetDeviceIDs((cl_platform_id)properties[1], CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    return status ? status : answer(&device, sizeof device, room, out, size_out);
}

static void *get_extension_function(cl_platform_id platform, const char *name) {
    if (strcmp(name, "clGetGLContextInfoKHR") == 0) return get_gl_context_info;
    return driver.clGetExtensionFunctionAddressForPlatform(platform, name);
}

static Share *share_of(cl_mem memory) {
    Object *object = find(memory, MEMORY);
    return object ? object->share : NULL;
}

static cl_mem create_shared(cl_context context, cl_mem_flags flags, const GlObject *object,
                          cl_int *status) {
    if (object->type == CL_GL_OBJECT_BUFFER) {
        size_t wrap = fault("SHARED_SIZES_WRAP_AT");
        return create_buffer(context, flags, wrap ? object->bytes % wrap : object->bytes, NULL, status);
    }
    bool is_volume = object->type == CL_GL_OBJECT_TEXTURE3D;
    cl_image_desc shape = {
        .image_type = is_volume ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D,
        .image_width = object->size[0],
        .image_height = object->size[1],
        .image_depth = object->size[2],
    };
    bool is_known = object->format && (object->format->opencl.image_channel_order == CL_RGBA ||
                                       !fault("ONLY_RGBA"));
    if (fault("ONLY_2D_TEXTURES") && (object->type != CL_GL_OBJECT_TEXTURE2D || !is_known))
        return refuse(CL_INVALID_GL_OBJECT, status);
    if (!is_known) return refuse(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, status);
    cl_image_format format = object->format->opencl;
    if (fault("SHARES_AS_BGRA") && format.image_channel_data_type == CL_UNORM_INT8)
        format.image_channel_order = CL_BGRA;
    return create_image(context, flags, &format, &shape, NULL, status);
}

static cl_mem share(cl_context context, cl_mem_flags flags, GlObject object, cl_int *status) {
    LOCKED;
    static bool is_first = true;
    Object *owner = find(context, CONTEXT);
    if (!owner || !owner->gl.context || !gl_is_current(owner->gl))
        return refuse(violation(CL_INVALID_CONTEXT, "shared without the OpenGL context current"), status);
    if (flags != CL_MEM_READ_ONLY && flags != CL_MEM_WRITE_ONLY && flags != CL_MEM_READ_WRITE)
        return refuse(violation(CL_INVALID_VALUE, "shared with flags other than access"), status);
    cl_int injected = is_first ? fault("FIRST_SHARE_ERROR") : 0;
    is_first = false;
    if (injected) return refuse(injected, status);
    const char *problem = describe_gl_object(&object);
    if (problem) return refuse(violation(CL_INVALID_GL_OBJECT, "the shared object %s", problem), status);
    cl_mem memory = create_shared(context, flags, &object, status);
    if (!memory) return NULL;
    Share *share = find(memory, MEMORY)->share = malloc(sizeof *share);
    *share = (Share){.object = object, .gl = owner->gl, .context = context, .flags = flags};
    owner->shared_objects++;
    counts.shares++;
    return memory;
}

static cl_mem share_buffer(cl_context context, cl_mem_flags flags, cl_GLuint name, cl_int *status) {
    return share(context, flags, (GlObject){.type = CL_GL_OBJECT_BUFFER, .name = name}, status);
}

static cl_mem share_renderbuffer(cl_context context, cl_mem_flags flags, cl_GLuint name,
                                 cl_int *status) {
    return share(context, flags, (GlObject){.type = CL_GL_OBJECT_RENDERBUFFER, .name = name}, status);
}

static cl_mem share_texture(cl_context context, cl_mem_flags flags, cl_GLenum target, cl_GLint level,
                            cl_GLuint name, cl_int *status) {
    if (target != GL_TEXTURE_2D && target != GL_TEXTURE_3D) return refuse(CL_INVALID_VALUE, status);
    cl_gl_object_type type = target == GL_TEXTURE_3D ? CL_GL_OBJECT_TEXTURE3D : CL_GL_OBJECT_TEXTURE2D;
    GlObject texture = {.type = type, .name = name, .target = target, .level = level};
    return share(context, flags, texture, status);
}

#define OLDER_CALL(function, only_target) \
    static cl_mem function(cl_context context, cl_mem_flags flags, cl_GLenum target, cl_GLint level, \
                           cl_GLuint name, cl_int *status) { \
        if (fault("NO_OLDER_TEXTURE_CALLS")) return refuse(CL_INVALID_OPERATION, status); \
        if (target != only_target) return refuse(CL_INVALID_VALUE, status); \
        return share_texture(context, flags, target, level, name, status); \
    }
OLDER_CALL(share_texture_2d, GL_TEXTURE_2D)
OLDER_CALL(share_texture_3d, GL_TEXTURE_3D)

static cl_int get_object_info(cl_mem memory, cl_gl_object_type *type, cl_GLuint *name) {
    Share *share = share_of(memory);
    if (!share) return CL_INVALID_GL_OBJECT;
    if (type) *type = share->object.type;
    if (name) *name = share->object.name;
    return CL_SUCCESS;
}

static cl_int get_texture_info(cl_mem memory, cl_gl_texture_info name, size_t room, void *out,
                               size_t *size_out) {
    Share *share = share_of(memory);
    if (!share || !share->object.target) return CL_INVALID_GL_OBJECT;
    const GlObject *texture = &share->object;
    if (name == CL_GL_TEXTURE_TARGET)
        return answer(&texture->target, sizeof texture->target, room, out, size_out);
    if (name == CL_GL_MIPMAP_LEVEL)
        return answer(&texture->level, sizeof texture->level, room, out, size_out);
    return CL_INVALID_VALUE;
}

cl_int check_acquired(const char *call, cl_mem memory) {
    Share *share = memory ? share_of(memory) : NULL;
    if (!share || share->acquired) return CL_SUCCESS;
    return violation(CL_INVALID_OPERATION, "%s uses an object that is not acquired", call);
}

// Whether the objects may all be acquired, or all be released.
static cl_int check_hand_over(cl_uint count, const cl_mem *objects, bool acquiring) {
    if (!count != !objects) return violation(CL_INVALID_VALUE, "the list disagrees with its count");
    for (cl_uint i = 0; i < count; i++) {
        Share *share = share_of(objects[i]);
        if (!share) return violation(CL_INVALID_GL_OBJECT, "handed over an object that is not shared");
        bool acquired = share->acquired;
        for (cl_uint earlier = 0; earlier < i; earlier++)
            if (objects[earlier] == objects[i]) acquired = acquiring;
        if (acquired == acquiring)
            return violation(CL_INVALID_OPERATION, "%s an object twice", acquiring ? "acquired" : "released");
        if (!gl_is_current(share->gl))
            return violation(CL_INVALID_CONTEXT, "handed over without the OpenGL context current");
        GlObject now = share->object;
        const char *problem = describe_gl_object(&now);
        if (!problem && (now.bytes != share->object.bytes || now.format != share->object.format ||
                         memcmp(now.size, share->object.size, sizeof now.size) != 0))
            problem = "was reallocated";
        if (problem) return violation(CL_INVALID_GL_OBJECT, "the shared object %s", problem);
    }
    return CL_SUCCESS;
}

static cl_int copy_across(cl_command_queue queue, cl_mem memory, const GlObject *object, bool to_gl) {
    static const size_t origin[3];
    const size_t *size = object->size;
    void *bytes = calloc(object->bytes, 1);
    cl_int status;
    if (to_gl) {
        status = object->format
            ? driver.clEnqueueReadImage(queue, memory, true, origin, size, 0, 0, bytes, 0, NULL, NULL)
            : driver.clEnqueueReadBuffer(queue, memory, true, 0, object->bytes, bytes, 0, NULL, NULL);
        copy_gl_object(object, bytes, true);
    } else {
        if (!fault("SHARES_READ_ZEROS")) copy_gl_object(object, bytes, false);
        status = object->format
            ? driver.clEnqueueWriteImage(queue, memory, true, origin, size, 0, 0, bytes, 0, NULL, NULL)
            : driver.clEnqueueWriteBuffer(queue, memory, true, 0, object->bytes, bytes, 0, NULL, NULL);
    }
    free(bytes);
    return status;
}

static cl_int acquire(cl_command_queue queue, cl_uint count, const cl_mem *objects, cl_uint waits,
                      const cl_event *wait_list, cl_event *event) {
    LOCKED;
    // Without cl_khr_gl_event, OpenGL may use a released object only after the host has waited.
    if (find(queue, QUEUE)->release_pending) violation(0, "nothing waited for the last release");
    cl_int status = check_hand_over(count, objects, true);
    for (cl_uint i = 0; i < count && !status; i++) {
        Share *share = share_of(objects[i]);
        bool is_stale = ++share->acquires > 1 && fault("STALE_IN_OPENCL");
        if (!is_stale) status = copy_across(queue, objects[i], &share->object, false);
        share->acquired = true;
    }
    if (status) return status;
    counts.acquires++;
    return enqueued(driver.clEnqueueMarkerWithWaitList(queue, waits, wait_list, event), event);
}

static cl_int release(cl_command_queue queue, cl_uint count, const cl_mem *objects, cl_uint waits,
                      const cl_event *wait_list, cl_event *event) {
    LOCKED;
    cl_int status = check_hand_over(count, objects, false);
    for (cl_uint i = 0; i < count && !status; i++) {
        Share *share = share_of(objects[i]);
        bool is_stale = share->acquires > 1 && fault("STALE_IN_OPENGL");
        if (!is_stale && share->flags != CL_MEM_READ_ONLY)
            status = copy_across(queue, objects[i], &share->object, true);
        share->acquired = false;
    }
    if (status) return status;
    counts.releases++;
    find(queue, QUEUE)->release_pending = true;
    return enqueued(driver.clEnqueueMarkerWithWaitList(queue, waits, wait_list, event), event);
}

void end_sharing(Object *object) {
    if (object->shared_objects) violation(0, "a context was released before its shared objects");
    if (object->gl.context && !gl_is_alive(object->gl))
        violation(0, "a context was released after its OpenGL context");
    Share *share = object->share;
    if (!share) return;
    if (share->acquired) violation(0, "a shared object was destroyed while acquired");
    if (gl_is_current(share->gl) ? !gl_object_exists(&share->object) : !gl_is_alive(share->gl))
        violation(0, "a shared object was released after its OpenGL object");
    Object *owner = find(share->context, CONTEXT);
    if (owner) owner->shared_objects--;
    free(share);
}

void install_sharing(cl_icd_dispatch *layer) {
    layer->clGetExtensionFunctionAddressForPlatform = get_extension_function;
    layer->clGetGLContextInfoKHR = get_gl_context_info;
    layer->clCreateFromGLBuffer = share_buffer;
    layer->clCreateFromGLRenderbuffer = share_renderbuffer;
    layer->clCreateFromGLTexture = share_texture;
    layer->clCreateFromGLTexture2D = share_texture_2d;
    layer->clCreateFromGLTexture3D = share_texture_3d;
    layer->clGetGLObjectInfo = get_object_info;
    layer->clGetGLTextureInfo = get_texture_info;
    layer->clEnqueueAcquireGLObjects = acquire;
    layer->clEnqueueReleaseGLObjects = release;
}
