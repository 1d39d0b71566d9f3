// The sky, the islands and the water.
shader_type canvas_item;

const float SURFACE = 0.35;
const vec2 SUN = vec2(0.74, 0.27);

float get_coverage(float edge, float y) {
	return smoothstep(edge - 0.001, edge + 0.001, y);
}

float get_hill(float x, float center, float width) {
	float offset = (x - center) / width;
	return exp(-offset * offset) * (1.0 + 0.08 * sin(x * 70.0));
}

vec3 get_sky(vec2 uv) {
	float altitude = uv.y / SURFACE;
	vec3 color = mix(vec3(0.16, 0.15, 0.36), vec3(0.76, 0.36, 0.48), smoothstep(0.0, 0.7, altitude));
	color = mix(color, vec3(1.0, 0.7, 0.42), smoothstep(0.55, 1.05, altitude));
	float sun_distance = length((uv - SUN) * vec2(1.306, 1.0));
	color += vec3(0.5, 0.3, 0.1) * exp(-sun_distance * 8.0);
	color = mix(vec3(1.0, 0.95, 0.78), color, get_coverage(0.058, sun_distance));
	float far = 0.085 * get_hill(uv.x, 0.1, 0.12) + 0.05 * get_hill(uv.x, 0.95, 0.09);
	color = mix(color, vec3(0.55, 0.3, 0.45), get_coverage(SURFACE + 0.006 - far, uv.y));
	float near = 0.05 * get_hill(uv.x, 0.02, 0.08) + 0.03 * get_hill(uv.x, 0.2, 0.05);
	return mix(color, vec3(0.3, 0.19, 0.37), get_coverage(SURFACE + 0.006 - near, uv.y));
}

vec3 get_water(vec2 uv, float time) {
	float depth = max(uv.y - SURFACE, 0.0) / (1.0 - SURFACE);
	vec3 color = mix(vec3(0.1, 0.53, 0.6), vec3(0.02, 0.09, 0.22), pow(depth, 0.7));
	float angle = (uv.x - SUN.x) / (uv.y + 0.3);
	float rays = sin(angle * 23.0 + time * 0.4) * sin(angle * 9.0 - time * 0.3);
	color += vec3(0.1, 0.13, 0.1) * max(rays, 0.0) * (1.0 - depth) * exp(-angle * angle);
	color += vec3(0.5, 0.28, 0.1) * exp(-depth * 22.0 - abs(uv.x - SUN.x) * 4.0);
	float seabed = 0.93 + 0.025 * sin(uv.x * 7.0) + 0.01 * sin(uv.x * 19.0);
	return mix(color, vec3(0.02, 0.06, 0.14), get_coverage(seabed, uv.y));
}

void fragment() {
	float wave = SURFACE + 0.003 * sin(UV.x * 38.0 + TIME * 1.6) + 0.002 * sin(UV.x * 17.0 - TIME);
	vec3 color = mix(get_sky(UV), get_water(UV, TIME), get_coverage(wave, UV.y));
	COLOR = vec4(color + 0.25 * exp(-abs(UV.y - wave) * 500.0), 1.0);
}
