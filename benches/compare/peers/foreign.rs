//! Calls a C function whose arguments are all integers or pointers.
//!
//! On the 64-bit platforms that we time, such a function ignores further arguments, so two types serve for all.

use tileblas::Element;

/// The most arguments, and the number that is enough for any call whose time is short.
const MOST_WORDS: usize = 28;
const FEW_WORDS: usize = 20;

#[derive(Default)]
pub struct Words {
    words: Vec<usize>,
    /// What some of the words point to.
    pointees: Vec<Box<[u128]>>,
}

impl Words {
    pub fn value(&mut self, word: usize) -> &mut Self {
        self.words.push(word);
        self
    }

    pub fn reference(&mut self, value: impl Element) -> &mut Self {
        self.room(size_of_val(&value));
        let pointee = self.pointees.last_mut().expect("room was made");
        bytemuck::cast_slice_mut(pointee)[..size_of_val(&value)].copy_from_slice(bytemuck::bytes_of(&value));
        self
    }

    /// A pointer to this many bytes of host memory.
    pub fn room(&mut self, bytes: usize) -> &mut Self {
        let mut pointee: Box<[u128]> = vec![0; bytes.div_ceil(16).max(1)].into();
        self.words.push(pointee.as_mut_ptr().expose_provenance());
        self.pointees.push(pointee);
        self
    }

    /// The address of the last room.
    pub fn last(&self) -> usize {
        self.words[self.words.len() - 1]
    }

    pub fn bind(self, library: &libloading::Library, symbol: &str) -> Option<ForeignCall> {
        // SAFETY: see the module. The libraries are never unloaded.
        let function = *unsafe { library.get::<unsafe extern "C" fn()>(symbol) }.ok()?;
        // Ones fill the rest, which is right for the hidden lengths of Fortran's characters.
        let words = std::array::from_fn(|index| self.words.get(index).copied().unwrap_or(1));
        Some(ForeignCall { function, words, is_long: self.words.len() + 4 > FEW_WORDS, pointees: self.pointees })
    }
}

pub struct ForeignCall {
    function: unsafe extern "C" fn(),
    words: [usize; MOST_WORDS],
    is_long: bool,
    pointees: Vec<Box<[u128]>>,
}

impl ForeignCall {
    /// `R` is what the function returns.
    #[inline]
    pub fn call<R>(&self) -> R {
        macro_rules! with_words {
            ($($word:ident)*) => {{
                let [$($word,)* ..] = self.words;
                // SAFETY: the words are the function's arguments, on operands that the case owns.
                unsafe {
                    let function: unsafe extern "C" fn($(with_words!(@ $word)),*) -> R = std::mem::transmute(self.function);
                    function($($word),*)
                }
            }};
            (@ $word:ident) => { usize };
        }
        match self.is_long {
            true => with_words!(a b c d e f g h i j k l m n o p q r s t u v w x y z aa bb),
            false => with_words!(a b c d e f g h i j k l m n o p q r s t),
        }
    }

    /// The value behind one of the pointers, counted from the last.
    pub fn output<V: Element>(&self, from_last: usize) -> V {
        // SAFETY: the room is aligned, has at least 16 bytes, and may have been written by the call.
        unsafe { self.pointees[self.pointees.len() - 1 - from_last].as_ptr().cast::<V>().read_volatile() }
    }
}
