// Joins frames into a video, through ffmpeg.
#pragma once

#include "shot/destination.h"
#include "shot/frames.h"

#define VIDEO_EXTENSIONS ".mp4, .mkv, .webm, .mov or .gif"

// By its extension.
bool video_is_named(const char *path);
// Whether such a video can be made of such frames.
bool video_check(const char *path, const Destination *frames, Error *error);
// Also finds what would stop it on this machine, before any time is spent on frames.
bool video_prepare(const char *path, const Destination *frames, Error *error);
// Each frame keeps its time: one that is followed by a gap is held. The file appears only once it is whole.
bool video_write(const char *path, const Destination *destination, const Frames *frames, Error *error);
