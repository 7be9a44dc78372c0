// One recording. The microphone is open from here until `stop`, and at no other time.

export async function startRecording() {
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true });
  const close = () => stream.getTracks().forEach((track) => track.stop());
  try {
    const recorder = new MediaRecorder(stream);
    const pieces = [];
    recorder.ondataavailable = (event) => pieces.push(event.data);
    const clip = new Promise((resolve) => (recorder.onstop = () => resolve(new Blob(pieces))));
    recorder.start();
    return {
      stop() {
        if (recorder.state !== "inactive") recorder.stop();
        close();
        return clip;
      },
    };
  } catch (error) {
    close();
    throw error;
  }
}
