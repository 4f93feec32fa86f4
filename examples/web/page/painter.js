// Draws balls as instanced discs with the depth and the shading of spheres, seen from above and in front.

const TILT = 0.75;
const [SIN, COS] = [Math.sin(TILT), Math.cos(TILT)];

// The height that the view is centred on, and at which the pointer is, in metres.
const LEVEL = 4.6;

const VERTEX = `#version 300 es
layout(location = 0) in vec4 ball;
layout(location = 1) in float speed;
uniform vec3 scale;
out vec2 corner;
flat out vec2 depth;
flat out vec3 colour;
void main() {
  corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
  float up = ball.y - ${LEVEL};
  vec3 seen = vec3(ball.x, up * ${COS} - ball.z * ${SIN}, up * ${SIN} + ball.z * ${COS});
  gl_Position = vec4((seen.xy + corner * ball.w) * scale.xy, 0.0, 1.0);
  depth = vec2(seen.z, ball.w) * scale.z;
  vec3 calm = mix(vec3(0.24, 0.49, 0.79), vec3(0.25, 0.69, 0.64), fract(float(gl_InstanceID) * 0.618));
  colour = ball.w > 1.0 ? vec3(0.95, 0.89, 0.77) : mix(calm, vec3(0.96, 0.45, 0.25), min(speed * 0.3, 1.0));
}`;

const FRAGMENT = `#version 300 es
precision highp float;
in vec2 corner;
flat in vec2 depth;
flat in vec3 colour;
out vec4 pixel;
void main() {
  float bulge = 1.0 - dot(corner, corner);
  if (bulge < 0.0) discard;
  vec3 normal = vec3(corner, sqrt(bulge));
  gl_FragDepth = 0.5 - depth.x - depth.y * normal.z;
  pixel = vec4(colour * (0.3 + 0.8 * max(dot(normal, vec3(-0.36, 0.6, 0.71)), 0.0)), 1.0);
}`;

export class Painter {
  // `half` is half the width of the pit, in metres.
  constructor(canvas, half) {
    const gl = canvas.getContext("webgl2", { antialias: false });
    const program = gl.createProgram();
    for (const [kind, source] of [[gl.VERTEX_SHADER, VERTEX], [gl.FRAGMENT_SHADER, FRAGMENT]]) {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    gl.useProgram(program);
    gl.enable(gl.DEPTH_TEST);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    for (const [location, size] of [4, 1].entries()) {
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, size, gl.FLOAT, false, 20, 16 * location);
      gl.vertexAttribDivisor(location, 1);
    }
    Object.assign(this, { canvas, gl, half, scale: gl.getUniformLocation(program, "scale") });
  }

  get pixelsInMetre() {
    return Math.min(this.canvas.clientWidth, this.canvas.clientHeight) / (2 * this.half + 8);
  }

  // The point of the pit that is under a pixel.
  pointAt(x, y) {
    const within = (pixels) => Math.max(-this.half, Math.min(pixels / this.pixelsInMetre, this.half));
    return [within(x - this.canvas.clientWidth / 2), LEVEL + 1, within((y - this.canvas.clientHeight / 2) / SIN)];
  }

  paint(balls) {
    const { canvas, gl, pixelsInMetre } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.round(size * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    gl.viewport(0, 0, width, height);
    gl.uniform3f(this.scale, (2 * pixelsInMetre) / canvas.clientWidth, (2 * pixelsInMetre) / canvas.clientHeight, 0.005);
    gl.bufferData(gl.ARRAY_BUFFER, balls, gl.STREAM_DRAW);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.drawArraysInstanced(gl.TRIANGLE_STRIP, 0, 4, balls.length / 5);
  }
}
