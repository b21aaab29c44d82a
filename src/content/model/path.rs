//! The address of one value, with its names resolved.

use crate::content::{Catalog, Id, Place, Profile};
use crate::language::{Field, Holder, Kind, Scope, Type};

/// A field and the keys that its [`Holder`] asks for; a key that it does not ask for is 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Path {
    pub field: Field,
    pub owner: u32,
    pub item: u32,
}

impl Path {
    /// Another field of the same holder.
    pub fn with(self, field: Field) -> Self {
        Self { field, ..self }
    }

    pub fn owner<T>(self) -> Id<T> {
        Id::new(self.owner)
    }

    pub fn item<T>(self) -> Id<T> {
        Id::new(self.item)
    }
}

impl From<Field> for Path {
    /// A field of the world.
    fn from(field: Field) -> Self {
        Self { field, owner: 0, item: 0 }
    }
}

impl<T: crate::content::Named> Id<T> {
    /// One of this thing's own fields.
    #[inline]
    pub fn at(self, field: Field) -> Path {
        debug_assert_eq!(field.holder().keys(), (Some(T::KIND), None));
        Path { field, owner: self.number(), item: 0 }
    }
}

impl Id<Profile> {
    /// A field of one of this profile's skills, attributes and so on.
    #[inline]
    pub fn of<T: crate::content::Named>(self, item: Id<T>, field: Field) -> Path {
        debug_assert_eq!(field.holder().keys().1, Some(T::KIND));
        Path { field, owner: self.number(), item: item.number() }
    }
}

impl Scope {
    pub(crate) fn at(self, field: Field) -> Path {
        Path { field, owner: self as u32, item: 0 }
    }
}

impl Catalog {
    /// The path as a user would type it.
    pub fn display_path(&self, path: Path) -> String {
        let holder = path.field.holder();
        if holder == Holder::Post {
            let (board, position) = self.board_of(path.owner());
            return holder.display(path.field.name(), self.name(board), &position.to_string());
        }
        let key = |kind: Option<Kind>, number| kind.map_or("", |kind| self.display(kind, number));
        let (owner, item) = holder.keys();
        holder.display(path.field.name(), key(owner, path.owner), key(item, path.item))
    }

    #[inline]
    pub fn type_of(&self, path: Path) -> Type {
        match path.field.ty() {
            Type::Declared => self.var_types[path.owner as usize],
            ty => ty,
        }
    }

    /// Where content declares the thing that the path is about.
    pub fn place_of(&self, path: Path) -> Option<Place> {
        let declared = |kind: Option<Kind>, number: u32| self.entries(kind?).get(number as usize)?.place;
        let (owner, item) = path.field.holder().keys();
        declared(item, path.item).or_else(|| declared(owner, path.owner))
    }
}
