//! Fonts, and the shaping and wrapping of text in them.

mod atlas;

use std::collections::HashMap;
use std::fmt;
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

pub(super) use atlas::GlyphAtlas;
use cosmic_text::fontdb::{Database, Source};
use cosmic_text::{Attrs, AttrsOwned, Buffer, Family, FontSystem, Metrics, Shaping};
use glam::{Vec2, vec2};

use super::stroke_font::LINE_HEIGHT;
use crate::files::AssetSource;
use crate::{Error, Place, Result};

const MAX_BYTES: u64 = 256 << 20;
/// For a font that does not say, as a share of its em.
const USUAL_CAP_HEIGHT: f32 = 0.7;
/// Text is shaped at this size, since the shaper rounds some of its lengths.
const SHAPED_CAP_HEIGHT: f32 = 100.0;
const MOST_LAYOUTS: usize = 1024;

/// A TrueType or OpenType font, for [`Mark::font`](super::Mark::font). Load it once: clones share it.
///
/// A character that it lacks comes from its [fallbacks](Self::with_fallback), then from the default font,
/// and then from the fonts on the player's machine.
///
/// ```
/// use emberglow::game::Font;
///
/// let font = Font::default();
/// let line = font.measure("The quick brown fox", None);
/// assert!(font.measure("The quick brown fox", Some(0.6 * line.x)).y > line.y);
/// ```
#[derive(Clone)]
#[doc(alias("TTF", "OTF", "typeface"))]
pub struct Font(Arc<Mutex<Shaper>>);

struct Shaper {
    /// The font's own file, and then those of its fallbacks.
    files: Vec<Source>,
    attributes: AttrsOwned,
    /// The em that makes a capital 1 high.
    em: f32,
    own: FontSystem,
    /// With the machine's fonts too, once a character has needed them.
    with_system: Option<FontSystem>,
    /// By the text, and the bits of the width.
    layouts: HashMap<(String, Option<u32>), Arc<Layout>>,
}

/// Shaped text, in the heights of a capital. Its origin is at the left, halfway up the first line's capitals.
pub(super) struct Layout {
    pub em: f32,
    pub lines: Vec<Line>,
}

pub(super) struct Line {
    pub width: f32,
    pub glyphs: Vec<Glyph>,
}

pub(super) struct Glyph {
    font: Arc<cosmic_text::Font>,
    /// 0 where no font has the character.
    id: u16,
    /// On the baseline.
    pub position: Vec2,
}

impl Font {
    /// Reads a .ttf or .otf file, or the first font of a .ttc file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let bytes = AssetSource::default().read_bytes(path.as_ref(), MAX_BYTES)?;
        Self::decode(&path.as_ref().display().to_string(), &bytes)
    }

    /// The same from a file's bytes, as `include_bytes!` gives them. Errors call it `name`.
    pub fn decode(name: &str, bytes: &[u8]) -> Result<Self> {
        let message =
            "this is not a whole TrueType or OpenType font; use a .ttf, .otf or .ttc file";
        let shaper = Shaper::new(vec![Source::Binary(Arc::new(bytes.to_vec()))]);
        let font = swash::FontRef::from_index(bytes, 0);
        let has_glyphs = |font: swash::FontRef| {
            [b"glyf", b"CFF ", b"CFF2", b"CBDT", b"sbix"]
                .iter()
                .any(|tag| font.table(swash::tag_from_bytes(tag)).is_some())
        };
        match font.is_some_and(has_glyphs) && shaper.own.db().len() > 1 {
            true => Ok(Self(Arc::new(shaper.into()))),
            false => Err(Error::input(Place::named(name), message)),
        }
    }

    /// A font that takes the characters which this one lacks from `fallback`.
    #[must_use]
    pub fn with_fallback(&self, fallback: &Self) -> Self {
        let files = [self, fallback].map(|font| font.shaper().files.clone());
        Self(Arc::new(Shaper::new(files.concat()).into()))
    }

    /// The width and the height of `text` at a scale of 1, with its lines wrapped to any `width`.
    /// The height is from the top of the first line's capitals to the last line's baseline.
    pub fn measure(&self, text: &str, width: Option<f32>) -> Vec2 {
        let Layout { lines, .. } = &*self.layout(text, width);
        let width = lines.iter().map(|line| line.width).fold(0.0, f32::max);
        vec2(width, 1.0 + LINE_HEIGHT * lines.len().saturating_sub(1) as f32)
    }

    pub(super) fn layout(&self, text: &str, width: Option<f32>) -> Arc<Layout> {
        let mut shaper = self.shaper();
        let key = (text.to_owned(), width.filter(|it| it.is_finite()).map(f32::to_bits));
        if let Some(layout) = shaper.layouts.get(&key) {
            return layout.clone();
        }
        if shaper.layouts.len() >= MOST_LAYOUTS {
            shaper.layouts.clear();
        }
        let layout = Arc::new(shaper.shape(text, key.1.map(f32::from_bits)));
        shaper.layouts.insert(key, layout.clone());
        layout
    }

    fn shaper(&self) -> std::sync::MutexGuard<'_, Shaper> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Ubuntu Light, which has Latin, Greek and Cyrillic letters.
impl Default for Font {
    fn default() -> Self {
        static FONT: LazyLock<Font> =
            LazyLock::new(|| Font(Arc::new(Shaper::new(vec![default_file()]).into())));
        FONT.clone()
    }
}

impl fmt::Debug for Font {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Font").field(&self.shaper().attributes.family_owned).finish()
    }
}

fn default_file() -> Source {
    Source::Binary(Arc::new(epaint_default_fonts::UBUNTU_LIGHT))
}

impl Shaper {
    fn new(files: Vec<Source>) -> Self {
        let mut database = Database::new();
        for file in files.iter().cloned().chain([default_file()]) {
            database.load_font_source(file);
        }
        let mut own = font_system(database);
        let (mut attributes, mut cap_height) = (AttrsOwned::new(&Attrs::new()), None);
        let first = own.db().faces().next().cloned();
        if let Some(face) = first {
            let family =
                face.families.first().map_or(Family::SansSerif, |(name, _)| Family::Name(name));
            let wanted = Attrs::new().family(family).weight(face.weight).style(face.style);
            attributes = AttrsOwned::new(&wanted.stretch(face.stretch));
            let metrics = own.get_font(face.id, face.weight).map(|font| *font.metrics());
            cap_height = metrics.and_then(|it| Some(it.cap_height? / f32::from(it.units_per_em)));
        }
        let cap_height =
            cap_height.filter(|it| (0.2..2.0).contains(it)).unwrap_or(USUAL_CAP_HEIGHT);
        Self {
            files,
            attributes,
            em: cap_height.recip(),
            own,
            with_system: None,
            layouts: HashMap::new(),
        }
    }

    fn shape(&mut self, text: &str, width: Option<f32>) -> Layout {
        let (attributes, em) = (self.attributes.as_attrs(), self.em);
        let shape = |fonts: &mut FontSystem| {
            let mut buffer =
                Buffer::new_empty(Metrics::new(em, LINE_HEIGHT).scale(SHAPED_CAP_HEIGHT));
            buffer.set_size(width.map(|width| width * SHAPED_CAP_HEIGHT), None);
            buffer.set_text(text, &attributes, Shaping::Advanced, None);
            buffer.shape_until_scroll(fonts, false);
            Layout {
                em,
                lines: buffer
                    .layout_runs()
                    .enumerate()
                    .map(|(row, run)| line_of(fonts, row, &run))
                    .collect(),
            }
        };
        let layout = shape(&mut self.own);
        if layout.lines.iter().flat_map(|line| &line.glyphs).all(|glyph| glyph.id != 0) {
            return layout;
        }
        shape(self.with_system.get_or_insert_with(|| {
            let mut database = self.own.db().clone();
            database.load_system_fonts();
            font_system(database)
        }))
    }
}

/// The player's language plays no part, so that a game looks the same everywhere.
fn font_system(database: Database) -> FontSystem {
    FontSystem::new_with_locale_and_db("en-US".into(), database)
}

fn line_of(fonts: &mut FontSystem, row: usize, run: &cosmic_text::LayoutRun) -> Line {
    let left = run.glyphs.iter().map(|glyph| glyph.x).fold(f32::INFINITY, f32::min);
    let baseline = vec2(0.0, -0.5 - LINE_HEIGHT * row as f32);
    let glyphs = run.glyphs.iter().filter_map(|glyph| {
        let offset =
            vec2(glyph.x - left, -glyph.y) + vec2(glyph.x_offset, glyph.y_offset) * glyph.font_size;
        let font = fonts.get_font(glyph.font_id, glyph.font_weight)?;
        Some(Glyph { font, id: glyph.glyph_id, position: baseline + offset / SHAPED_CAP_HEIGHT })
    });
    Line { width: run.line_w / SHAPED_CAP_HEIGHT, glyphs: glyphs.collect() }
}
