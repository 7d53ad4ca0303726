// Encodes the stage's moments as a video. Each frame is computed and has its own time, so a slow machine drops none.

import { BufferTarget, CanvasSource, canEncodeVideo, Mp4OutputFormat, Output, QUALITY_HIGH, WebMOutputFormat } from 'mediabunny';
import { glide } from './glide';
import { toImage } from './raster';
import { type Scene, trace } from './scene';
import { toSvg, ZOOM } from './svg';

const FRAME_RATE = 30;
/** The last board stays for this long, or for a fifth of a short video. */
const REST_SECONDS = 2;
const LONGEST_GLIDE_FRAMES = FRAME_RATE;
/** H.264 is what every player and site takes in an MP4. */
const CODECS = ['avc', 'vp9', 'vp8'] as const;

export class Video {
  private last?: Scene;
  private momentsAdded = 0;
  private framesAdded = 0;

  private constructor(
    private readonly stage: HTMLElement,
    private readonly length: { frames: number; moments: number },
    private readonly canvas: OffscreenCanvas,
    private readonly source: CanvasSource,
    private readonly output: Output<Mp4OutputFormat | WebMOutputFormat, BufferTarget>,
  ) {}

  static async start(stage: HTMLElement, seconds: number, moments: number): Promise<Video> {
    const canvas = new OffscreenCanvas(stage.offsetWidth * ZOOM, stage.offsetHeight * ZOOM);
    const size = { width: canvas.width, height: canvas.height, bitrate: QUALITY_HIGH };
    const abilities = await Promise.all(CODECS.map((codec) => canEncodeVideo(codec, size)));
    const codec = CODECS.find((_, index) => abilities[index]);
    if (!codec) throw new Error(`This browser cannot encode video${isSecureContext ? '' : ' on a page that came by http'}.`);
    const format = codec === 'avc' ? new Mp4OutputFormat({ fastStart: 'in-memory' }) : new WebMOutputFormat();
    const output = new Output({ format, target: new BufferTarget() });
    const source = new CanvasSource(canvas, { codec, bitrate: QUALITY_HIGH });
    output.addVideoTrack(source, { frameRate: FRAME_RATE });
    await output.start();
    return new Video(stage, { frames: seconds * FRAME_RATE, moments }, canvas, source, output);
  }

  /** Takes what is on the stage now, and adds the frames that lead to it. */
  async addMoment(): Promise<void> {
    const [scene, { frames, moments }] = [trace(this.stage), this.length];
    const rest = Math.min(REST_SECONDS * FRAME_RATE, frames / 5);
    const count = Math.round(((frames - rest) * ++this.momentsAdded) / moments) - this.framesAdded;
    const gliding = this.last ? Math.min(count, LONGEST_GLIDE_FRAMES) : 1;
    for (let frame = 1; frame <= count; frame++) {
      if (frame <= gliding) await this.draw(this.last ? glide(this.last, scene, frame / gliding) : scene);
      await this.addFrame();
    }
    this.last = scene;
  }

  async finish(): Promise<Blob> {
    while (this.framesAdded < this.length.frames) await this.addFrame();
    await this.output.finalize();
    return new Blob([this.output.target.buffer ?? ''], { type: this.output.format.mimeType });
  }

  /** Frees the encoder of one that was not finished. */
  close(): void {
    if (this.output.state === 'started') void this.output.cancel();
  }

  private async draw(scene: Scene): Promise<void> {
    this.canvas.getContext('2d', { alpha: false })?.drawImage(await toImage(toSvg(scene)), 0, 0);
  }

  private addFrame(): Promise<void> {
    return this.source.add(this.framesAdded++ / FRAME_RATE, 1 / FRAME_RATE);
  }
}
