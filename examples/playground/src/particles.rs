//! Draws all particles in one instanced call, straight from the packed slice.

use bevy::asset::{embedded_asset, load_embedded_asset};
use bevy::core_pipeline::core_3d::{CORE_3D_DEPTH_FORMAT, Transparent3d, TransparentSortingInfo3d};
use bevy::ecs::system::lifetimeless::SRes;
use bevy::mesh::VertexBufferLayout;
use bevy::pbr::{MeshPipeline, MeshPipelineKey, SetMeshViewBindGroup, ViewKeyCache};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_phase::*;
use bevy::render::render_resource::*;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::view::ExtractedView;
use bevy::render::{Extract, Render, RenderApp, RenderSystems};
use jostle::prelude::*;

pub fn plugin(app: &mut App) {
    embedded_asset!(app, "particles.wesl");
    let instances = Instances {
        shader: load_embedded_asset!(app, "particles.wesl"),
        spheres: RawBufferVec::new(BufferUsages::VERTEX),
        shades: RawBufferVec::new(BufferUsages::VERTEX),
    };
    app.init_resource::<PackedParticles>()
        .sub_app_mut(RenderApp)
        .insert_resource(instances)
        .add_render_command::<Transparent3d, DrawParticles>()
        .add_systems(ExtractSchedule, upload)
        .add_systems(Render, queue.in_set(RenderSystems::Queue));
}

#[derive(Resource)]
struct Instances {
    shader: Handle<Shader>,
    spheres: RawBufferVec<[f32; 4]>,
    /// A number that stays with each particle, and picks its colour.
    shades: RawBufferVec<u32>,
}

fn upload(
    packed: Extract<Res<PackedParticles>>,
    mut instances: ResMut<Instances>,
    gpu: (Res<RenderDevice>, Res<RenderQueue>),
) {
    let Instances { spheres, shades, .. } = &mut *instances;
    packed.spheres().clone_into(spheres.values_mut());
    shades.clear();
    shades.extend(packed.entities().iter().map(|entity| entity.index_u32()));
    spheres.write_buffer(&gpu.0, &gpu.1);
    shades.write_buffer(&gpu.0, &gpu.1);
}

fn pipeline(shader: &Handle<Shader>, meshes: &MeshPipeline, key: MeshPipelineKey) -> RenderPipelineDescriptor {
    let buffer = |(format, shader_location): (VertexFormat, u32)| VertexBufferLayout {
        array_stride: format.size(),
        step_mode: VertexStepMode::Instance,
        attributes: vec![VertexAttribute { format, offset: 0, shader_location }],
    };
    let buffers = [(VertexFormat::Float32x4, 0), (VertexFormat::Uint32, 1)].map(buffer).into();
    RenderPipelineDescriptor {
        label: Some("particles".into()),
        layout: vec![meshes.get_view_layout(key.into()).main_layout.clone()],
        vertex: VertexState { shader: shader.clone(), buffers, ..default() },
        fragment: Some(FragmentState {
            shader: shader.clone(),
            targets: vec![Some(key.target_format().into())],
            ..default()
        }),
        primitive: PrimitiveState { topology: PrimitiveTopology::TriangleStrip, ..default() },
        multisample: MultisampleState {
            count: key.msaa_samples(),
            alpha_to_coverage_enabled: key.msaa_samples() > 1,
            ..default()
        },
        depth_stencil: Some(DepthStencilState {
            format: CORE_3D_DEPTH_FORMAT,
            depth_write_enabled: Some(true),
            depth_compare: Some(CompareFunction::Greater),
            stencil: default(),
            bias: default(),
        }),
        ..default()
    }
}

fn queue(
    (views, keys): (Query<(Entity, &ExtractedView)>, Res<ViewKeyCache>),
    (instances, meshes, cache): (Res<Instances>, Res<MeshPipeline>, Res<PipelineCache>),
    (draws, mut phases): (Res<DrawFunctions<Transparent3d>>, ResMut<ViewSortedRenderPhases<Transparent3d>>),
    mut pipelines: Local<HashMap<MeshPipelineKey, CachedRenderPipelineId>>,
) {
    for (entity, ExtractedView { retained_view_entity: view, .. }) in &views {
        let Some((phase, &key)) = phases.get_mut(view).zip(keys.get(view)) else { continue };
        let make = || cache.queue_render_pipeline(pipeline(&instances.shader, &meshes, key));
        phase.add_transient(Transparent3d {
            pipeline: *pipelines.entry(key).or_insert_with(make),
            draw_function: draws.read().id::<DrawParticles>(),
            entity: (entity, view.main_entity),
            sorting_info: TransparentSortingInfo3d::AlwaysOnTop,
            distance: 0.0,
            batch_range: 0..1,
            extra_index: PhaseItemExtraIndex::None,
            indexed: false,
        });
    }
}

type DrawParticles = (SetItemPipeline, SetMeshViewBindGroup<0>, DrawInstances);

struct DrawInstances;

impl RenderCommand<Transparent3d> for DrawInstances {
    type Param = SRes<Instances>;
    type ViewQuery = ();
    type ItemQuery = ();

    fn render<'w>(
        _: &Transparent3d,
        _: (),
        _: Option<()>,
        instances: Res<'w, Instances>,
        pass: &mut TrackedRenderPass<'w>,
    ) -> RenderCommandResult {
        let Instances { spheres, shades, .. } = instances.into_inner();
        let Some(buffers) = spheres.buffer().zip(shades.buffer()) else { return RenderCommandResult::Skip };
        pass.set_vertex_buffer(0, buffers.0.slice(..));
        pass.set_vertex_buffer(1, buffers.1.slice(..));
        pass.draw(0..4, 0..spheres.len() as u32);
        RenderCommandResult::Success
    }
}
