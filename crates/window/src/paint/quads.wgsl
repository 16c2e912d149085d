// Draws quads on whole pixels. Each is a colour, times a sprite's texel if it has one.
// Colours are premultiplied, and arrive in the byte order of a little-endian 0xAARRGGBB.

const SOLID: u32 = 0xffffu;

struct Quad {
    @location(0) edges: vec4<i32>,
    @location(1) texel: vec2<u32>,
    @location(2) color: vec4<f32>,
}

struct Layer {
    @location(3) clip: vec4<i32>,
    @location(4) offset: vec2<i32>,
    @location(5) frame_size: vec2<f32>,
}

struct Fragment {
    @builtin(position) position: vec4<f32>,
    // From a pixel to its texel, then 1 for a sprite or 0 for a plain colour.
    @location(0) @interpolate(flat, either) sprite: vec3<i32>,
    @location(1) @interpolate(flat, either) color: vec4<f32>,
}

@group(0) @binding(0) var sprites: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32, quad: Quad, layer: Layer) -> Fragment {
    let start = quad.edges.xy + layer.offset;
    let far = vec2((index & 1u) != 0u, (index & 2u) != 0u);
    let corner = clamp(select(start, quad.edges.zw + layer.offset, far), layer.clip.xy, layer.clip.zw);
    let position = vec2<f32>(corner) / layer.frame_size * vec2(2.0, -2.0) + vec2(-1.0, 1.0);
    let sprite = vec3(vec2<i32>(quad.texel) - start, i32(quad.texel.x != SOLID));
    return Fragment(vec4(position, 0.0, 1.0), sprite, quad.color.bgra);
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4<f32> {
    let texel = textureLoad(sprites, (vec2<i32>(in.position.xy) + in.sprite.xy) * in.sprite.z, 0);
    return in.color * select(vec4(1.0), texel.bgra, in.sprite.z != 0);
}
