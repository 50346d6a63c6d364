"""Writes a GLB file."""

import json
import struct
from collections import defaultdict

import numpy as np
from geometry import rotation

COMPONENT_TYPES = {"int8": 5120, "uint8": 5121, "uint16": 5123, "uint32": 5125, "float32": 5126}
ELEMENT_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


class Model:
    def __init__(self):
        self.lists, self.binary, self.roots, self.materials = defaultdict(list), bytearray(), [], {}

    def append(self, name, item):
        self.lists[name].append(item)
        return len(self.lists[name]) - 1

    def view(self, data, **keys):
        index = self.append("bufferViews", {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data), **keys})
        self.binary += data + bytes(-len(data) % 4)
        return index

    def accessor(self, values, kind="float32", normalized=False):
        values = np.asarray(values).reshape(len(values), -1)
        values = (np.round(values * np.iinfo(kind).max) if normalized else values).astype(kind)
        item = {"count": len(values), "type": ELEMENT_TYPES[values.shape[1]], "componentType": COMPONENT_TYPES[kind]}
        if kind == "float32":
            item |= {"min": values.min(0).tolist(), "max": values.max(0).tolist()}
        # Each vertex has to start at a multiple of four bytes.
        is_padded = values.shape[1] == 3 and values.itemsize < 4
        stride = {"byteStride": 4 * values.itemsize} if is_padded else {}
        view = self.view(np.pad(values, ((0, 0), (0, int(is_padded)))).tobytes(), **stride)
        return self.append("accessors", item | {"bufferView": view, "normalized": normalized})

    def texture(self, file):
        image = {"bufferView": self.view(file), "mimeType": "image/png" if file.startswith(b"\x89PNG") else "image/jpeg"}
        return {"index": self.append("textures", {"source": self.append("images", image)})}

    def material(self, material):
        if material not in self.materials:
            base = {"baseColorFactor": [*material.color, 1], "metallicFactor": material.metallic, "roughnessFactor": material.roughness}
            item = {"pbrMetallicRoughness": base, "doubleSided": material.two_sided}
            item |= {"alphaMode": "MASK", "alphaCutoff": 0.4} if material.is_cut_out else {}
            if strength := max(material.emission):
                item["emissiveFactor"] = [level / strength for level in material.emission]
                item["extensions"] = {"KHR_materials_emissive_strength": {"emissiveStrength": strength}}
            for table, key, image in (
                (base, "baseColorTexture", material.color_image),
                (base, "metallicRoughnessTexture", material.roughness_image),
                (item, "normalTexture", material.normal_image),
                (item, "emissiveTexture", material.emission_image),
            ):
                table |= {key: self.texture(image)} if image else {}
            self.materials[material] = self.append("materials", item)
        return self.materials[material]

    def mesh(self, *parts):
        """Each part is a mesh and its material."""
        primitives = []
        for mesh, material in parts:
            has_texture = material.color_image or material.emission_image
            columns = (
                ("POSITION", mesh.positions, "float32", False),
                ("NORMAL", mesh.normals, "int8", True),
                ("TEXCOORD_0", mesh.uvs if has_texture else None, "float32", False),
                ("COLOR_0", None if mesh.colors is None else np.clip(mesh.colors, 0, 1), "uint8", True),
                ("JOINTS_0", mesh.joints, "uint8", False),
                ("WEIGHTS_0", mesh.weights, "uint8", True),
            )
            attributes = {name: self.accessor(*column) for name, *column in columns if column[0] is not None}
            indices = self.accessor(mesh.triangles.ravel(), "uint16" if len(mesh.positions) < 65535 else "uint32")
            primitives.append({"attributes": attributes, "indices": indices, "material": self.material(material)})
        return self.append("meshes", {"primitives": primitives})

    def place(self, mesh, position=(0, 0, 0), turn=(0, 0, 0), scale=1.0):
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = rotation(*turn) * scale, position
        self.roots.append(self.append("nodes", {"mesh": mesh, "matrix": matrix.T.ravel().round(4).tolist()}))

    def add(self, mesh, material):
        self.place(self.mesh((mesh, material)))

    def to_bytes(self):
        document = {
            "asset": {"version": "2.0"},
            "extensionsUsed": ["KHR_mesh_quantization", "KHR_materials_emissive_strength"],
            "extensionsRequired": ["KHR_mesh_quantization"],
            "scenes": [{"nodes": self.roots}],
            "buffers": [{"byteLength": len(self.binary)}],
        }
        text = json.dumps(document | self.lists, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.binary), b"BIN\0") + self.binary
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
