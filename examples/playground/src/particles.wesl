// Each particle is a square that faces the camera, with the outline, the depth and the shading of a sphere.

import bevy_render::view::View;

@group(0) @binding(0) var<uniform> view: View;

const SUN = vec3(-0.4, 0.8, 0.45);

struct Corner {
    @builtin(position) clip: vec4<f32>,
    // From the centre, in radii, in the world's axes.
    @location(0) aside: vec3<f32>,
    @location(1) @interpolate(flat) sphere: vec4<f32>,
    @location(2) @interpolate(flat) color: vec3<f32>,
}

struct Pixel {
    @location(0) color: vec4<f32>,
    @builtin(frag_depth) depth: f32,
}

@vertex
fn vertex(@builtin(vertex_index) nth: u32, @location(0) sphere: vec4<f32>, @location(1) shade: u32) -> Corner {
    var palette = array(vec3(0.8, 0.12, 0.07), vec3(0.9, 0.4, 0.05), vec3(0.89, 0.76, 0.55), vec3(0.05, 0.43, 0.37), vec3(0.05, 0.2, 0.58));
    let towards = normalize(view.world_position - sphere.xyz);
    let right = normalize(cross(view.world_from_view[1].xyz, towards));
    let corner = vec2(f32(nth & 1u), f32(nth >> 1u)) * 2.0 - 1.0;
    let aside = right * corner.x + cross(towards, right) * corner.y;
    let clip = view.clip_from_world * vec4(sphere.xyz + aside * sphere.w, 1.0);
    return Corner(clip, aside, sphere, palette[((shade * 2654435761u) >> 16u) % 5u]);
}

@fragment
fn fragment(corner: Corner) -> Pixel {
    let bulge = 1.0 - dot(corner.aside, corner.aside);
    let cover = bulge / fwidth(bulge) + 0.5;
    if cover <= 0.0 {
        discard;
    }
    let towards = normalize(view.world_position - corner.sphere.xyz);
    let normal = corner.aside + towards * sqrt(max(bulge, 0.0));
    let clip = view.clip_from_world * vec4(corner.sphere.xyz + normal * corner.sphere.w, 1.0);
    let gleam = 0.25 * pow(max(dot(normalize(normal), normalize(SUN + towards)), 0.0), 40.0);
    let light = 0.16 + 0.1 * normal.y + 0.85 * max(dot(normal, SUN), 0.0);
    return Pixel(vec4(corner.color * light + gleam, min(cover, 1.0)), clip.z / clip.w);
}
